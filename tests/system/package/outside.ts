// What a user has outside the checkout: an empty folder, programs to run in it, and a file of timestamps.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { npyFile, npyHeader } from "../../io/npy_file.ts";
import { HAS_ADAPTER } from "../../support/gpu_test.ts";

export const ROOT = new URL("../../../", import.meta.url);
export const ROOT_PATH = fileURLToPath(ROOT);
export const IN_CI = Deno.env.get("CI") === "true";

/** Gives what the program printed to each stream, and fails unless it succeeded. */
export async function runForBoth(cwd, program, args, extraEnv = {}) {
  // An enclosing `deno task` or Git hook has pointed these at the checkout.
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) => !/^(INIT_CWD|GIT_(DIR|WORK_TREE|INDEX_FILE))$/.test(name));
  const env = { ...Object.fromEntries(inherited), NO_COLOR: "1", DENO_NO_PROMPT: "1", ...extraEnv };
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd, env, clearEnv: true })
    .output();
  const text = new TextDecoder();
  assert.ok(success, `${program} ${args.join(" ")} failed:\n${text.decode(stderr).slice(-4000)}`);
  return { stdout: text.decode(stdout), stderr: text.decode(stderr) };
}

export const run = async (...args) => (await runForBoth(...args)).stdout;

/** Uneven steps from 1684 to 2254. */
const DATES = Array.from({ length: 500 }, (_, i) => new Date(72_123_457 * i * i - 9e12));
const STAMPS = DATES.map((date) => BigInt(date.getTime()) * 1_000_000n);

const countBy = (length, binOf) =>
  Array.from({ length }, (_, bin) => DATES.filter((date) => binOf(date) === bin).length);
export const BY_HOUR = countBy(24, (date) => date.getUTCHours());
const BY_WEEKDAY = countBy(7, (date) => (date.getUTCDay() + 6) % 7);

/** Runs `fn` in a new folder that holds only stamps.npy. */
export async function inNewFolder(fn) {
  const folder = await Deno.makeTempDir();
  try {
    const header = npyHeader("<M8[ns]", `(${STAMPS.length},)`);
    await Deno.writeFile(`${folder}/stamps.npy`, npyFile(header, BigInt64Array.from(STAMPS)));
    await fn(folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

/** Checks the bars that the timestamps program printed for stamps.npy. */
export function assertCharts(out) {
  const counts = Array.from(out.matchAll(/^(?:[A-Z][a-z]{2}|\d\dh) +(\d+)/gm), ([, count]) => Number(count));
  assert.deepEqual(counts, [...BY_WEEKDAY, ...BY_HOUR]);
}

/** A user's program that prints `BY_HOUR` as JSON, without any permission. */
export function hoursProgram(specifier, device) {
  return `import { fuse, init, tensor } from "${specifier}";
    await init("${device}");
    const hourOf = fuse((t) => t.floorDivide(3_600_000_000_000n).remainder(24));
    const hours = hourOf(tensor([${STAMPS.join("n, ")}n]));
    console.log(JSON.stringify(await hours.bincount({ length: 24 }).toArray()));`;
}

/** A user's program that prints `threadsOutput(count)` once so many threads have shared its work. */
export function threadsProgram(specifier, count) {
  return `import { arange, describeDevice, init, scope } from "${specifier}";
    Object.defineProperty(navigator, "hardwareConcurrency", { value: ${count} });
    await init("cpu");
    const totals = new Set(), end = Date.now() + 120_000;
    while (!describeDevice().includes("${count} of ${count}") && Date.now() < end) {
      totals.add(await scope(() => arange(2 ** 21, { dtype: "int64" }).mul(2).floorDivide(2).sum().item()));
    }
    console.log(describeDevice().match(/\\d of \\d/)[0], [...totals].join());`;
}

export const threadsOutput = (count) => `${count} of ${count} ${2 ** 20 * (2 ** 21 - 1)}\n`;

/** Checks both backends as steps of `t`. `deno` runs a file of `folder` that may import `specifier`. */
export async function checkBackends(t, folder, specifier, deno) {
  const outputOf = async (name, program) => {
    await Deno.writeTextFile(`${folder}/${name}`, program);
    return await deno(name);
  };
  await t.step("computes on several threads under Deno", async () => {
    assert.equal(await outputOf("shared.js", threadsProgram(specifier, 2)), threadsOutput(2));
  });
  await t.step({
    name: "computes on the GPU under Deno",
    ignore: !HAS_ADAPTER && !IN_CI,
    async fn() {
      assert.deepEqual(JSON.parse(await outputOf("webgpu.js", hoursProgram(specifier, "webgpu"))), BY_HOUR);
    },
  });
}
