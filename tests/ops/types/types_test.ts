import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { releasedNames } from "./released_names.ts";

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

// One check for all, since each goes over the whole library.
Deno.test("the types carry the dtype, agree with the promotion table, and know every released name", async () => {
  const names = await Deno.makeTempFile({ suffix: ".ts" });
  try {
    await Deno.writeTextFile(names, releasedNames());
    const args = ["check", ...PROGRAMS.map((path) => fileURLToPath(new URL(path, import.meta.url))), names];
    const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
  } finally {
    await Deno.remove(names);
  }
});
