#!/usr/bin/env node
// Runs the binary from this platform's package, and ends as it does.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const platform = `${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";
const BUILD_IT = "Build schemaprobe from its source with cargo.";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`schemaprobe: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  /** @type {{version: string, optionalDependencies: Record<string, string>}} */
  const { version, optionalDependencies } = require("./package.json");
  const name = `schemaprobe-${platform}`;
  if (!(name in optionalDependencies)) fail(`There is no binary for ${platform}. ${BUILD_IT}`);
  try {
    return require.resolve(`${name}/schemaprobe${isWindows ? ".exe" : ""}`);
  } catch {
    const libc = process.platform === "linux" ? " It needs glibc, so there is none for Alpine." : "";
    fail(`The binary for ${platform} is not installed. Install version ${version} of ${name} beside this package.${libc}`);
  }
}

const binary = findBinary();
// The tool writes its results when it is interrupted, so the launcher must outlive the signal.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows the console gives Ctrl-C to the tool as well, and kill() would end it at once.
  process.on(signal, () => isWindows || child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`The binary for ${platform} does not run here (${error.message}). ${BUILD_IT}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
