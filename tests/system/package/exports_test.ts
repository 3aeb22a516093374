// The entry points keep all that they were released with. They may gain more.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { random, tensor } from "../../../mod.ts";
import {
  ENTRY_POINTS,
  RANDOM_MEMBERS,
  TENSOR_METHODS,
  TENSOR_PROPERTIES,
  TENSOR_SYMBOLS,
} from "./released.ts";

const ROOT = new URL("../../../", import.meta.url);
const missing = (names, object, has) => names.filter((name) => !has(object[name]));
const isFunction = (value) => typeof value === "function";

Deno.test("the entry points keep their paths", () => {
  const { exports } = JSON.parse(Deno.readTextFileSync(new URL("deno.json", ROOT)));
  for (const [name, { path }] of Object.entries(ENTRY_POINTS)) {
    assert.equal(exports[name], path);
    assert.ok(existsSync(new URL(path, ROOT)), path);
  }
});

Deno.test("the entry points keep their values", async () => {
  // The one without exports is a program, which an import would run.
  for (const { path, values } of Object.values(ENTRY_POINTS).filter(({ values }) => values.length > 0)) {
    assert.deepEqual(missing(values, await import(new URL(path, ROOT)), Boolean), [], path);
  }
});

Deno.test("Tensor and random keep their members", () => {
  using t = tensor(1);
  assert.deepEqual(missing(TENSOR_PROPERTIES, t, (value) => value !== undefined), []);
  assert.deepEqual(missing([...TENSOR_METHODS, ...TENSOR_SYMBOLS], t, isFunction), []);
  assert.deepEqual(missing(RANDOM_MEMBERS, random, isFunction), []);
});
