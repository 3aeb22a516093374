// Browsers cannot follow a scope across an await. This file has a module graph of its own, and plays one.
import assert from "node:assert/strict";
import process from "node:process";
import { memory, scope, tensor } from "../../../mod.ts";

process.getBuiltinModule = undefined;

Deno.test("without AsyncLocalStorage a synchronous scope works, and an async one is refused", async () => {
  scope(() => tensor([1, 2]).add(1)).dispose();
  const message = /^Cannot run scope: this runtime cannot follow a scope across an await/;
  assert.throws(() => scope(() => tensor(1).item()), { name: "TypeError", message });
  // The read that began holds its storage until it ends.
  await new Promise((resolve) => setTimeout(resolve));
  assert.equal(memory().live, 0);
});
