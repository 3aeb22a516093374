import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const PROGRAMS = [
  "./typed_usage.ts",
  "./generic_floats.ts",
  "./released_usage.ts",
  "./transform_usage.ts",
  "./position_usage.ts",
  "./network_usage.ts",
  "./table_usage.ts",
  "./fft_usage.ts",
  "./linalg_usage.ts",
  "./complex_usage.ts",
  "./stub_usage.ts",
  "../../io/typed_usage.ts",
];

Deno.test("the types carry the dtype, generic ones too, and agree with the promotion table", async () => {
  const args = ["check", ...PROGRAMS.map((path) => fileURLToPath(new URL(path, import.meta.url)))];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});
