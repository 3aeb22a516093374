import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { checkJob } from "../../tools/verify/check_job.ts";
import { JOBS } from "../../tools/verify/jobs.ts";
import { CPU } from "../support/backends.ts";

const PROGRAM = fileURLToPath(new URL("../../tools/verify.ts", import.meta.url));

async function denoRun(...rest) {
  const args = ["run", "-A", ...rest];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  return `${new TextDecoder().decode(stdout)}${new TextDecoder().decode(stderr)}status ${code}`;
}

const verify = (...flags) => denoRun(PROGRAM, ...flags);

Deno.test("verify checks the table, programs and pairs of the device that it is given (cpu)", async () => {
  assert.match(
    await verify("--device", "cpu", "--ops", "sub,fuse,training,solving"),
    /^Device: CPU[^]*\ntraining, portable: ok\n[^]*\nTenon .*Deno.*\nDevice: CPU.*\nChecked 4 .*--seed 0.*\nEvery result matches.*\nstatus 0$/,
  );
  assert.match(await verify("--device", "cpu", "--pairs", "5000"), /No bit is wrong.\nstatus 0$/);
});

Deno.test("verify gives the versions when it finds no adapter", async () => {
  const preload = "data:text/javascript,navigator.gpu.requestAdapter = async () => null";
  assert.match(
    await denoRun("--preload", preload, PROGRAM, "--short"),
    /^Tenon .*Deno.*\nThe check of --device webgpu stopped\. .*no WebGPU adapter[^]*status 1$/,
  );
});

Deno.test("verify does not compare the reference with itself", async () => {
  assert.match(await verify("--device", "reference"), /^--device takes cpu or webgpu[^]*status 2$/);
});

Deno.test("verify tells of a program whose result is off, or not a number (cpu)", async () => {
  const cpu = await CPU.use();
  for (const [factor, shown] of [[1.001, /^element \d+ of result 0 is -?\d/], [NaN, /is NaN, not/]]) {
    JOBS.broken = (draw) => [draw(9)].map((t) => t.mul(t.device === "cpu" ? factor : 1));
    assert.match(await checkJob("broken", "float32", 0, cpu), shown);
  }
});
