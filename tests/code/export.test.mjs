// Runs export.mjs on small projects.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { fileURLToPath, URL } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "export ")));
after(() => rmSync(scratch, { recursive: true }));
const Z = 'import { z } from "zod";';

function run(text, { file = "m.mjs", what = file, zod = "zod", flags = [], others = {} } = {}) {
  const cwd = mkdtempSync(join(scratch, "project"));
  mkdirSync(join(cwd, "node_modules"));
  if (zod) symlinkSync(here(`node_modules/${zod}`), join(cwd, "node_modules/zod"), "junction");
  for (const [name, content] of Object.entries({ [file]: text, ...others })) writeFileSync(join(cwd, name), content);
  execFileSync(process.execPath, [...flags, here("../../src/cli/code/export.mjs"), what, "out.json"], {
    cwd,
    timeout: 60_000,
    stdio: "pipe",
  });
  return JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"));
}
const names = (result) => result.schemas.map(({ name }) => name);
const places = (entry) =>
  Object.fromEntries(Object.entries(entry.places).map(([pointer, { line, name }]) => [pointer, `${line} ${name}`]));
const lines = (entry) => Object.values(places(entry));

test("exports the input side, and ends despite a timer", () => {
  const result = run(`${Z} setInterval(() => {}, 1000); export default z.object({ n: z.number().default(1) });`);
  assert.match(result.file, /project\w+.m\.mjs$/);
  assert.deepEqual(result.schemas[0].schema, {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    properties: { n: { type: "number", default: 1 } },
  });
});

test("finds exports, members and tools, without parts and scalars", () => {
  const text = `${Z}
    export const Id = z.string().optional();
    export const Part = z.object({ id: Id });
    export const Whole = z.object({ part: Part.describe("A part") });
    export const Args = z.object({ q: z.string() });
    export const tools = { search: { inputSchema: Args }, plain: z.object({}), get broken() { throw 1; } };
    export const more = { plain: z.array(Id) };
    export const list = [{ name: "named", parameters: z.object({}) }, z.object({}), Whole];
    export const Ping = z.object({ get pong() { return Pong; } });
    export const Pong = z.object({ ping: Ping.optional() });`;
  assert.deepEqual(names(run(text)), ["Whole", "search", "tools_plain", "plain", "named", "list_1", "Ping"]);
  for (const name of ["Id", "Part", "Args"]) assert.deepEqual(names(run(text, { what: `m.mjs:${name}` })), [name]);
  assert.match(run(text, { what: "m.mjs:Nope" }).help, /from named, search, Args, Id, Part, /);
});

test("finds lines through names, spreads and unions, past lookalikes", () => {
  const [entry] = run(
    `${Z} import { Far } from "./far.mjs";
    const shared = { id: z.string() };
    const Address = z.object({
      city: z.string().regex(/[{("']/), // title: {
    }).meta({ id: "Address", title: "x" });
    const tool = (t) => t;
    export const tools = {
      ship: tool({
        description: "title: {",
        inputSchema: z.object({
          ...shared,
          title: z.string(),
          "a/b": Address,
          by: z.union([
            z.object({ type: z.literal("air") }),
            z.object({ type: z.literal("sea") }),
          ]),
          mixed: z.union([Far,
            z.object({ type: z.null() })]),
        }).meta({
          title: "Ship" }),
      }),
    };`,
    { others: { "far.mjs": `${Z} export const Far = z.object({ type: z.string() });` } },
  ).schemas;
  assert.deepEqual(places(entry), {
    "": "8 ship",
    "/properties/id": "2 ship.id",
    "/properties/title": "12 ship.title",
    "/properties/a~1b": "13 ship.a/b",
    "/$defs/Address": "13 ship.a/b",
    "/$defs/Address/properties/city": "4 ship.a/b.city",
    "/properties/by": "14 ship.by",
    "/properties/by/anyOf/0/properties/type": "15 ship.by.type",
    "/properties/by/anyOf/1/properties/type": "16 ship.by.type",
    "/properties/mixed": "18 ship.mixed",
    "/properties/mixed/anyOf/0/properties/type": "18 ship.mixed.type",
    "/properties/mixed/anyOf/1/properties/type": "18 ship.mixed.type",
  });
});

test("follows renamed exports and CommonJS", () => {
  const body = "\nconst a = z.object({\nb: z.string() });\n";
  assert.deepEqual(lines(run(`${Z}${body}export { a as A };`).schemas[0]), ["2 A", "3 A.b"]);
  for (const end of ["module.exports = { A: a };", "exports.A = a;"]) {
    assert.deepEqual(run(`const { z } = require("zod");${body}${end}`, { file: "m.cjs" }).schemas.map(lines), [
      ["4 A", "3 A.b"],
    ]);
  }
});

test("keeps descriptions with zod/mini and with zod/v4 of 3.25", () => {
  const object = 'z.object({ a: z.string().register(z.globalRegistry, { description: "An a" }) })';
  for (const result of [
    run(`import * as z from "zod/mini"; export const A = ${object};`),
    run(`import { z } from "zod/v4"; export const A = ${object};`, { zod: "zod3" }),
    run(`const { z } = require("zod/v4"); exports.A = ${object};`, { zod: "zod3", file: "m.cjs" }),
  ]) {
    assert.deepEqual(result.schemas[0].schema.properties, { a: { type: "string", description: "An a" } });
  }
});

test("one schema fails alone", () => {
  const [good, bad] = run(
    `${Z} export const A = z.object({});\nexport const B = z.object({ a: A, at: z.date() });`,
  ).schemas;
  assert.equal(good.schema.type, "object");
  assert.equal(bad.error, "Date cannot be represented in JSON Schema");
  assert.deepEqual(lines(bad), ["2 B"]);
});

test("loads TypeScript through tsx, and says so where Node cannot", () => {
  const text = `${Z} enum E { a = "a" }\nexport const A: z.ZodType<{ e: E }> = z.object({\ne: z.enum(E) });`;
  assert.match(run(text, { file: "m.ts" }).help, /Node 22\.18\+ or set SCHEMAPROBE_NODE=tsx/);
  assert.deepEqual(run(text, { file: "m.ts", flags: [here("node_modules/tsx/dist/cli.mjs")] }).schemas.map(lines), [
    ["2 A", "3 A.e"],
  ]);
});

test("describes failures", () => {
  for (const [text, options, error, line] of [
    ["\nthrow new Error('no key');", {}, /^Importing m.mjs raised Error: no key\.$/, 2],
    ["\nconst = 1;", {}, /SyntaxError/, 2],
    ["\nprocess.exit(3);", {}, /exited/, 2],
    ["await new Promise(() => {});", {}, /waited forever/],
    [Z, { zod: "" }, /imports zod, which was not found/],
    [`${Z} export const A = z.object({});`, { zod: "zod3" }, /made with zod 3/],
    ["export const a = 1;", {}, /^No Zod schemas/],
    ["", { what: "C:\\a\\b.mjs" }, /^There is no file C:\\a\\b\.mjs\.$/],
  ]) {
    const result = run(text, options);
    assert.match(result.error, error);
    assert.equal(result.place?.line, line);
  }
});
