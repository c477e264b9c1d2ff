// Makes a tarball for each binary, and one for the launcher that depends on them. Runs on Linux and macOS.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const [out, ...pairs] = process.argv.slice(2);
const builds = pairs.map((pair) => /^(linux|darwin|win32)-(x64|arm64)=(.+)$/.exec(pair)).filter((found) => found !== null);
if (builds.length === 0 || builds.length < pairs.length) {
  console.error("usage: node npm/pack.mjs OUT PLATFORM=BINARY...\nA platform is linux, darwin or win32, and then -x64 or -arm64.");
  process.exit(2);
}

/**
 * @param {string} key
 * @returns {string}
 */
function fromCargo(key) {
  const found = new RegExp(`^${key} = "(.*)"`, "m").exec(readFileSync(join(root, "Cargo.toml"), "utf8"));
  if (!found) throw new Error(`Cargo.toml has no ${key}.`);
  return found[1];
}

const version = fromCargo("version");
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: slug } = process.env;
// Trusted publishing refuses a package that does not name the workflow's repository.
const repository = server && slug ? { type: "git", url: `git+${server}/${slug}.git` } : undefined;

/**
 * @param {Record<string, unknown>} manifest
 * @param {string} source The program's path.
 * @param {string} name The program's name in the package.
 * @returns {void}
 */
function pack(manifest, source, name) {
  const folder = mkdtempSync(join(tmpdir(), "schemaprobe-"));
  try {
    copyFileSync(source, join(folder, name));
    chmodSync(join(folder, name), 0o755);
    for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, licence), join(folder, licence));
    const whole = { ...manifest, version, license: fromCargo("license"), repository };
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
    execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", resolve(out)], { cwd: folder, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

mkdirSync(out, { recursive: true });
/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const [, os, cpu, file] of builds) {
  const name = `schemaprobe-${os}-${cpu}`;
  optionalDependencies[name] = version;
  const manifest = {
    name,
    description: `The schemaprobe binary for ${os}-${cpu}`,
    os: [os],
    cpu: [cpu],
    libc: os === "linux" ? ["glibc"] : undefined,
    // Yarn would otherwise keep it in a zip file, where it cannot be run.
    preferUnplugged: true,
  };
  pack(manifest, file, os === "win32" ? "schemaprobe.exe" : "schemaprobe");
}
const launcher = {
  name: "schemaprobe",
  description: fromCargo("description"),
  bin: { schemaprobe: "launcher.mjs" },
  engines: { node: ">=18" },
  optionalDependencies,
};
pack(launcher, join(root, "npm/launcher.mjs"), "launcher.mjs");
