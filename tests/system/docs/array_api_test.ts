import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";

Deno.test("every function in the tables of the array API standard is exported", () => {
  const page = Deno.readTextFileSync(new URL("../../../docs/array_api.md", import.meta.url));
  const tables = page.slice(page.indexOf("## Functions"));
  const names = Array.from(tables.matchAll(/^\|[^|]*\| `\w+` +\| `([\w.]+)`/gm), ([, name]) => name);
  assert.equal(names.length, tables.match(/^\|/gm).length - 4, "each row names one function");
  const exported = (path) => path.split(".").reduce((holder, name) => holder[name], tenon);
  assert.deepEqual(names.filter((name) => typeof exported(name) !== "function"), []);
});
