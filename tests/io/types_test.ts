import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

Deno.test("save takes interfaces, and load gives the type of like", async () => {
  const args = ["check", fileURLToPath(new URL("./typed_usage.ts", import.meta.url))];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});
