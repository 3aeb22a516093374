import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

async function verify(...flags) {
  const args = ["run", "-A", fileURLToPath(new URL("../../tools/verify.ts", import.meta.url)), ...flags];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  return `${new TextDecoder().decode(stdout)}${new TextDecoder().decode(stderr)}status ${code}`;
}

Deno.test("verify checks the table, programs and pairs of the device that it is given (cpu)", async () => {
  assert.match(
    await verify("--device", "cpu", "--ops", "sub,fuse"),
    /^Device: CPU[^]*Every result matches.*\nstatus 0$/,
  );
  assert.match(await verify("--device", "cpu", "--pairs", "5000"), /No bit is wrong.\nstatus 0$/);
});

Deno.test("verify does not compare the reference with itself", async () => {
  assert.match(await verify("--device", "reference"), /^--device takes cpu or webgpu[^]*status 2$/);
});
