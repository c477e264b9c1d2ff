// Writes a module's Zod schemas, and where their fields are: export.mjs FILE[:NAME] OUT.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

/** @typedef {{file: string, line: number, name: string}} Place */
// A declaration or a key, with the keys and names in its value.
/** @typedef {{key: string, line: number, parts: (Source | string)[]}} Source */
/** @typedef {{name: string, path: string[], schema: any, rank: number}} Found */

const [what, outName] = process.argv.splice(2);
const out = resolve(outName);
// A colon that a path follows is that of a drive.
const [, target, wanted] = (!existsSync(what) && /^(.{2,}):([^:/\\]+)$/.exec(what)) || ["", what, ""];
const exit = process.exit.bind(process);
const ZOD_3 = "Use zod 4 (in zod 3.25, import from zod/v4), or record the requests with `schemaprobe capture`.";
// Of the names that one schema has, those of the lowest rank are kept.
const [TOOL, EXPORT, MEMBER, NAMELESS] = [0, 1, 2, 3];

/** Ends the process, whatever timers and sockets the module left. @param {object} result @returns {never} */
function finish(result) {
  writeFileSync(out, JSON.stringify(result));
  process.removeAllListeners("exit");
  return exit(0);
}

/** @type {(error: string, help: string, place?: Place | null) => never} */
const fail = (error, help, place = null) => finish({ error: error.replace(/\.?$/, "."), help, place });
/** @param {any} error */
const describe = (error) => String(error).trim().split("\n")[0];

/** The first line of the project's own that a stack trace names. @param {unknown} stack */
function blame(stack) {
  for (const [, where, line] of String(stack).matchAll(
    /(?:^|at (?:async )?|\()((?:file:|\/|[A-Z]:\\).*?):(\d+)(?::\d+\)?)?$/gm,
  )) {
    const file = where.startsWith("file:") ? fileURLToPath(where) : where;
    if (file !== fileURLToPath(import.meta.url) && !file.includes("node_modules"))
      return { file, line: Number(line), name: target };
  }
  return null;
}

/** @param {any} error @param {string} file @returns {never} */
function importFailed(error, file) {
  const text = describe(error);
  const typescript = /\.[cm]?tsx?$/.test(file);
  let place = blame(error?.stack);
  // Node keeps the line of a module's syntax error out of the stack, but prints it.
  if (!place && !typescript && error instanceof SyntaxError)
    place = blame(spawnSync(process.execPath, ["--check", file]).stderr);
  const missing = /Cannot find (?:package|module) '(?![./]|[A-Z]:\\)([^']+)'/.exec(text);
  if (missing)
    fail(
      `${target} imports ${missing[1]}, which was not found`,
      "Install the project's dependencies. For path aliases, set SCHEMAPROBE_NODE=tsx.",
      place,
    );
  if (
    /UNKNOWN_FILE_EXTENSION|UNSUPPORTED_.*TYPE/.test(error?.code) ||
    (typescript && /MODULE_NOT_FOUND|DIR_IMPORT|^SyntaxError(?! \[)/.test(`${text} ${error?.code}`))
  ) {
    fail(
      `Node ${process.versions.node} cannot load ${target}: ${text}`,
      "For TypeScript, use Node 22.18+ or set SCHEMAPROBE_NODE=tsx, which also takes enums and imports without extensions.",
      place,
    );
  }
  return fail(`Importing ${target} raised ${text}`, "Make the module import without an error.", place);
}

// Comments, the three kinds of string, regular expressions, words, and the rest.
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\/(?<=[(,=:[!&|?>]\s*\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/|[\p{ID_Continue}$]+|=>|\S|\n/gu;

/** Outlines the top-level declarations, without a parser: the project need not have one. @param {string} text */
function outline(text) {
  /** @type {{word: string, line: number}[]} */
  const tokens = [];
  let row = 1;
  for (const [word] of text.matchAll(TOKEN)) {
    if (!/^(\n|\/\/|\/\*)/.test(word)) tokens.push({ word, line: row });
    row += word.split("\n").length - 1;
  }
  /** @type {Map<string, Source>} */
  const declared = new Map();
  /** @type {{open: string, owner?: Source, current?: Source}[]} */
  const stack = [{ open: "" }];
  for (const [i, { word, line }] of tokens.entries()) {
    const [third, second, before, , after, next] = [-3, -2, -1, 0, 1, 2].map((by) => tokens[i + by]?.word ?? "");
    const top = stack[stack.length - 1];
    /** @type {Source} */
    const node = { key: word.replace(/^["']|["']$/g, ""), line, parts: [] };
    if ("([{".includes(word)) {
      // Keys count in shapes, tools and plain objects, and not in .meta({…}), .default({…}) or a function's body.
      const shape =
        before === "("
          ? /^((strict|loose)?object|(safe)?extend|freeze|.*tool)$/i.test(second)
          : /^([=:[]|default)$/.test(before) || top.open === "[";
      const values =
        word === "(" && /^(meta|default|prefault|catch|transform|refine|superRefine|pipe|register)$/.test(before);
      const owner = (word === "{" ? shape : !values) ? top.current : undefined;
      stack.push({ open: word, owner, current: word === "{" ? undefined : owner });
    } else if (")]}".includes(word)) {
      if (stack.pop()?.open !== "([{"[")]}".indexOf(word)]) return new Map();
    } else if (
      !top.open &&
      (/^(const|let|var)$/.test(before) || (before === "," && after === "=") || (second === "exports" && after === "="))
    ) {
      declared.set(word, (top.current = node));
    } else if (!top.open && ((before === "export" && word === "default") || (word === "exports" && after === "="))) {
      declared.set("default", (top.current = node));
    } else if (!top.open && /^(;|export|import|function|class|interface|type|const|let|var)$/.test(word)) {
      top.current = undefined;
    } else if (stack.length === 2 && !top.owner && before === "as" && /^[{,]$/.test(third) && !declared.has(word)) {
      declared.set(word, { ...node, line: declared.get(second)?.line ?? line, parts: [second] });
    } else if (top.open === "{" && word === ",") {
      top.current = undefined;
    } else if (top.open === "{" && !top.current && (/^[{,]$/.test(before) ? /^[:,}]$/.test(after) : before === "get")) {
      if (after !== ":") node.parts.push(word);
      top.owner?.parts.push((top.current = node));
    } else if ((before !== "." || second === ".") && !(next === "shape" && tokens[i + 3]?.word === ".")) {
      (top.current ?? (before === "." ? top.owner : undefined))?.parts.push(word);
    }
  }
  return declared;
}

/**
 * The places where a value, or a declaration that it names, has the key.
 * @param {Map<string, Source>} declared @param {Source | undefined} node @param {string} key @param {Source[]} trail
 * @returns {Source[]}
 */
function lookUp(declared, node, key, trail = []) {
  if (!node || trail.includes(node) || trail.length > 5) return [];
  return node.parts.flatMap((part) =>
    typeof part === "string"
      ? lookUp(declared, declared.get(part), key, [...trail, node])
      : part.key === key
        ? [part]
        : [],
  );
}

/** @param {any} schema @param {Place} root @param {Source | undefined} source @param {Map<string, Source>} declared */
function locate(schema, root, source, declared) {
  /** @type {Record<string, Place>} */
  const places = { "": root };
  const escape = (/** @type {string} */ key) => key.replaceAll("~", "~0").replaceAll("/", "~1");
  // The nearest properties below a schema.
  /** @type {(json: any, pointer: string, place: Place) => {key: string, json: any, pointer: string}[]} */
  const fields = (json, pointer, place) =>
    Object.entries(json && typeof json === "object" ? json : {}).flatMap(([key, value]) => {
      if (key === "properties")
        return Object.keys(value ?? {}).map((name) => ({
          key: name,
          json: value[name],
          pointer: `${pointer}/properties/${escape(name)}`,
        }));
      if (key === "$ref" && String(value).startsWith("#/$defs/") && !places[value.slice(1)]) {
        places[value.slice(1)] = place;
        return fields(
          schema.$defs?.[value.slice(8).replaceAll("~1", "/").replaceAll("~0", "~")],
          value.slice(1),
          place,
        );
      }
      return /^(\$defs|default|examples|const|enum)$/.test(key)
        ? []
        : fields(value, `${pointer}/${escape(key)}`, place);
    });
  /** @type {(json: any, pointer: string, node: Source | undefined) => void} */
  const walk = (json, pointer, node) => {
    const place = places[pointer];
    const all = fields(json, pointer, place);
    for (const field of all) {
      // Branches of a union repeat keys. They pair up in order, unless the counts differ and any line would be a guess.
      const [same, candidates] = [all.filter(({ key }) => key === field.key), lookUp(declared, node, field.key)];
      const match = same.length === candidates.length ? candidates[same.indexOf(field)] : undefined;
      places[field.pointer] = { file: place.file, line: match?.line ?? place.line, name: `${place.name}.${field.key}` };
      walk(field.json, field.pointer, match);
    }
  };
  walk(schema, "", source);
  return places;
}

/** @param {any} value */
const isSchema = (value) => Boolean(value?._zod?.traits?.has("$ZodType") || value?._def?.typeName?.startsWith?.("Zod"));

/** @param {any} schema @returns {boolean} */
function isScalar(schema) {
  const def = schema._zod?.def ?? {};
  const inner =
    def.options ?? [def.innerType ?? def.in, def.in?._zod.def.type === "transform" && def.out].filter(Boolean);
  return inner.length
    ? inner.every(isScalar)
    : !/^(object|array|tuple|record|map|set|intersection|lazy|undefined)$/.test(def.type);
}

/** @param {any} holder @param {string[]} above @returns {Found[]} */
function discover(holder, above = []) {
  return Object.keys(holder).flatMap((key) => {
    try {
      const [value, path] = [holder[key], [...above, key]];
      if (key === "module.exports") return [];
      const name = Array.isArray(holder) ? path.join("_") : key;
      const rank = Array.isArray(holder) || key === "default" ? NAMELESS : above.length ? MEMBER : EXPORT;
      if (isSchema(value)) return [{ name, path, schema: value, rank }];
      const input = ["inputSchema", "parameters"].find((field) => isSchema(value?.[field]));
      if (input)
        return [
          {
            name: typeof value.name === "string" && value.name ? value.name : name,
            path: [...path, input],
            schema: value[input],
            rank: TOOL,
          },
        ];
      const plain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value ?? 0));
      return plain && above.length < 3 ? discover(value, path) : [];
    } catch {
      return []; // A getter that throws holds no schema.
    }
  });
}

/** For schemas without a toJSONSchema method: those of zod/mini and of early versions. @param {string} file */
async function converter(file) {
  try {
    const require = createRequire(file);
    const path = require.resolve("zod/v4/core");
    const common = require(path);
    const esm = await import(
      pathToFileURL(path.replace(/\.cjs$/, ".js").replace(/(dist.)(cjs|commonjs)(.v4)/, "$1esm$3")).href
    );
    // Each build may have its own registry of descriptions, and the module may have used either.
    const metadata = {
      get: (/** @type {any} */ schema) => esm.globalRegistry.get(schema) ?? common.globalRegistry.get(schema),
    };
    return (/** @type {any} */ schema, /** @type {object} */ options) =>
      esm.toJSONSchema(schema, { ...options, metadata });
  } catch {
    return fail(
      `Zod 4 cannot be imported from ${target}`,
      "Add zod to the dependencies of the package that the file is in.",
    );
  }
}

async function main() {
  if (!statSync(target, { throwIfNoEntry: false })?.isFile())
    fail(`There is no file ${target}`, "Give the path of a .mjs, .js, .cjs or .ts file.");
  const file = realpathSync(target);
  const declared = outline(readFileSync(file, "utf8"));
  process.on("uncaughtException", (error) => importFailed(error, file));
  process.on("exit", () => {
    fail(
      `${target} exited, or waited forever, while it was being imported`,
      "Keep the schemas in a module that does not run the program.",
      blame(new Error().stack),
    );
  });
  const all = discover(await import(pathToFileURL(file).href).catch((error) => importFailed(error, file)));

  /** @type {Found[]} */
  const named = [];
  for (const found of all.sort((a, b) => a.rank - b.rank)) {
    if (named.some(({ name, schema }) => name === found.name && schema === found.schema)) continue;
    const taken = () => named.some(({ name }) => name === found.name);
    if (taken()) found.name = found.path.slice(0, found.rank === TOOL ? -1 : undefined).join("_");
    for (let n = 2, base = found.name; taken(); n++) found.name = `${base}_${n}`;
    named.push(found);
  }
  const chosen = named.filter(({ name, schema, rank }) =>
    wanted
      ? name === wanted
      : rank === TOOL || (!isScalar(schema) && !named.some((other) => other.schema === schema && other.rank < rank)),
  );
  if (!chosen.length) {
    const help = named.length
      ? `Choose one with ${target}:NAME, from ${named.map(({ name }) => name).join(", ")}.`
      : "Export the schemas, an object of them, or tools that have one as inputSchema or parameters.";
    fail(
      wanted
        ? `${target} exports no Zod schema named ${wanted}`
        : `No Zod schemas of objects or arrays were found in ${target}`,
      help,
    );
  }
  if (chosen.every(({ schema }) => !schema._zod))
    fail(`The schemas in ${target} are made with zod 3, which has no JSON Schema export`, ZOD_3);
  const convert = chosen.some(({ schema }) => schema._zod && !schema.toJSONSchema) ? await converter(file) : undefined;

  const results = chosen.map(({ name, path, schema, rank }) => {
    /** @type {Source | undefined} */
    let source = { key: "", line: 1, parts: [...declared].map(([key, node]) => ({ ...node, key })) };
    let line = 1;
    // A CommonJS module's exports appear both by name and within the default export.
    const steps = declared.has(path[0]) ? path : path[0] === "default" ? path.slice(1) : ["default", ...path];
    for (const [i, key] of steps.entries()) {
      /** @type {Source[]} */
      const matches = lookUp(declared, source, key);
      source = matches.length === 1 ? matches[0] : undefined;
      if (source && !(rank === TOOL && i === steps.length - 1)) line = source.line;
    }
    const root = { file, line, name };
    const parts = new Set();
    const override = (/** @type {any} */ { zodSchema }) => {
      for (let part = zodSchema; part; part = part._zod.parent) parts.add(part);
    };
    try {
      if (!schema._zod) throw new Error(`This schema is made with zod 3. ${ZOD_3}`);
      const json = JSON.parse(
        JSON.stringify(
          schema.toJSONSchema
            ? schema.toJSONSchema({ io: "input", override })
            : convert?.(schema, { io: "input", override }),
        ),
      );
      return { schema, rank, line, parts, entry: { name, schema: json, places: locate(json, root, source, declared) } };
    } catch (error) {
      return {
        schema,
        rank,
        line,
        parts: new Set(),
        entry: { name, error: describe(error).replace(/^Error: /, ""), places: { "": root } },
      };
    }
  });
  results.sort((a, b) => a.line - b.line);
  // Of schemas that contain each other, the first stays. A tool is sent by itself, whatever else contains it.
  const kept = results.filter(
    (a, i) =>
      a.rank === TOOL ||
      !results.some((b, j) => b.schema !== a.schema && b.parts.has(a.schema) && (j < i || !a.parts.has(b.schema))),
  );
  finish({ file, schemas: kept.map(({ entry }) => entry) });
}

await main();
