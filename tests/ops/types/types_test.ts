import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

Deno.test("the types carry the dtype, and agree with the promotion table", async () => {
  const args = ["check", fileURLToPath(new URL("./typed_usage.ts", import.meta.url))];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});
