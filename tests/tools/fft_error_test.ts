import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const TOOL = fileURLToPath(new URL("../../tools/fft_error.ts", import.meta.url));

Deno.test("the table of Fourier errors shows one that is not a number (cpu)", async () => {
  // It stands in for SciPy, and faults the first transform of each length.
  const judge = await Deno.makeTempFile();
  try {
    const script = 'while read name rest; do [ "$name" = fft ] && echo nan 1 || echo 1 1; done';
    await Deno.writeTextFile(judge, `#!/bin/sh\n${script}\n`, { mode: 0o700 });
    const args = ["run", "-A", TOOL, "--python", judge, "--longest", "2"];
    const { stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
    assert.match(new TextDecoder().decode(stdout), /^\| 2 to 300( \| NaN \(NaN, `fft` of 2\)){2} \|$/m);
  } finally {
    await Deno.remove(judge);
  }
});
