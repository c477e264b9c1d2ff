// Runs the shared cases, or those in the file that RESTORE_CASES names, on restore.ts.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { type FixMap, originalName, restore, RestoreError, reverse } from "../../crates/core/src/restore/restore.ts";
import shared from "../fixtures/restore/cases.json" with { type: "json" };

type Case = { name: string; shape: unknown; definitions?: unknown; reply?: unknown; restored?: unknown; error?: string; only?: string };

const file = process.env.RESTORE_CASES;
const cases: Case[] = file ? JSON.parse(readFileSync(file, "utf8")) : shared;
const directions = [[restore, "reply", "restored"], [reverse, "restored", "reply"]] as const;

function mapOf(shape: unknown, definitions?: unknown) {
  return { format: 1, schemas: [{ name: "case", file: "case.json", shape, definitions }] };
}

test("there are cases", () => assert.ok(cases.length > 0));

for (const each of cases) {
  for (const [convert, given, wanted] of directions) {
    if (!(given in each) || (each.only ?? convert.name) !== convert.name) continue;
    test(`${each.name} (${convert.name})`, () => {
      const before = JSON.stringify(each);
      const run = () => convert(mapOf(each.shape, each.definitions), each[given]);
      if (each.error === undefined) assert.deepEqual(run(), each[wanted]);
      else assert.throws(run, { name: "RestoreError", pointer: each.error });
      assert.equal(JSON.stringify(each), before, "the input was changed");
    });
  }
}

test("what JSON cannot hold is not written", () => {
  for (const value of [NaN, Infinity, 1n]) {
    assert.throws(() => reverse(mapOf({ kind: "json" }), [value]), /cannot be written as JSON/);
  }
});

test("an undefined key is absent", () => {
  const map = mapOf({ kind: "object", fields: [{ key: "a", null: "absent" }], closed: true });
  assert.deepEqual(reverse(map, { a: undefined, b: undefined }), { a: null });
});

function entry(file: string, name: string) {
  return { name, file, shape: { kind: "wrapped", key: file, shape: { kind: "same" } } };
}

// Its type is as wide as that of a JSON import.
const tools = { format: 1, schemas: [{ ...entry("a", "get.user"), sent_as: "get_user" }, entry("b", "list"), entry("c", "list")] };

test("a schema is found by each of its names", () => {
  for (const name of ["get.user", "get_user", "a#get.user"]) {
    assert.equal(restore(tools, { a: 1 }, name), 1);
    assert.equal(originalName(tools, name), "get.user");
  }
  assert.deepEqual(reverse(tools, 1, "c#list"), { c: 1 });
});

test("a name must mean one schema", () => {
  for (const [name, why] of [[undefined, /holds 3/], ["", /no schema/], ["put", /no schema/], ["list", /b#list, c#list/]] as const) {
    assert.throws(() => restore(tools, { a: 1 }, name), why);
  }
});

test("another format is refused", () => {
  for (const other of [null, [], {}, ...[2, "1", true].map((format) => ({ ...tools, format }))]) {
    const isRefusal = (error: unknown) => error instanceof RestoreError && error.message.includes("format 1");
    assert.throws(() => restore(other as FixMap, { a: 1 }, "get_user"), isRefusal);
  }
});

test("an unknown kind is refused", () => {
  assert.throws(() => restore(mapOf({ kind: "other" }), 1), /unknown kind/);
});
