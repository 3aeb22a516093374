import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";

Deno.test("every function in the table of the array API standard is exported", () => {
  const page = Deno.readTextFileSync(new URL("../../../docs/array_api.md", import.meta.url));
  const names = Array.from(page.matchAll(/^\|[^|]*\| `\w+` +\| `(\w+)`/gm), ([, name]) => name);
  assert.equal(names.length, page.match(/^\|/gm).length - 2, "each row names one function");
  assert.deepEqual(names.filter((name) => typeof tenon[name] !== "function"), []);
});
