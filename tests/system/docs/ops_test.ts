import assert from "node:assert/strict";
import * as dispatch from "../../../dispatch.ts";
import * as tenon from "../../../mod.ts";
import * as webgpu from "../../../webgpu.ts";
import { PAGES } from "./pages.ts";

Deno.test("the first column of docs/ops.md names every export, and nothing else", () => {
  const cells = Array.from(PAGES.get("docs/ops.md").matchAll(/^\| (`[^|]*)/gm), ([, cell]) => cell).join();
  const listed = new Set(Array.from(cells.matchAll(/`(?:await )?(\w+)[^`]*`/g), ([, name]) => name));
  listed.delete("t");
  assert.deepEqual([...listed].sort(), Object.keys({ ...tenon, ...dispatch, ...webgpu }).sort());
});
