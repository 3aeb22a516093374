import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { npyFile, npyHeader } from "../io/npy_file.ts";

const CONFIG = fileURLToPath(new URL("../../deno.json", import.meta.url));
const NAT = -(2n ** 63n);

/** Runs `deno task start` in a new folder, where `file` lies as stamps.npy. */
async function start(args, file) {
  const cwd = await Deno.makeTempDir();
  try {
    if (file) await Deno.writeFile(`${cwd}/stamps.npy`, file);
    // An enclosing `deno task` has set this to its own caller's folder.
    const { INIT_CWD: _, ...env } = Deno.env.toObject();
    const options = {
      args: ["task", "--quiet", "--config", CONFIG, "start", ...args],
      cwd,
      env,
      clearEnv: true,
    };
    const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), options).output();
    return { code, out: new TextDecoder().decode(stdout), err: new TextDecoder().decode(stderr) };
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
}

const stampFile = (descr, stamps) =>
  npyFile(npyHeader(descr, `(${stamps.length},)`), BigInt64Array.from(stamps));
const chart = (out, label) =>
  Array.from(
    out.matchAll(new RegExp(`^(${label}) +(\\d+)`, "gm")),
    ([, name, count]) => [name, Number(count)],
  );

function assertCounts({ code, out, err }, dates) {
  assert.equal(code, 0, err);
  const count = (test) => dates.filter(test).length;
  const share = (test) => `${(100 * count(test) / Math.max(dates.length, 1)).toFixed(1)}%`;
  const days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
  assert.deepEqual(
    chart(out, days.join("|")),
    days.map((day) => [day, count((date) => date.toUTCString().startsWith(day))]),
  );
  assert.deepEqual(
    chart(out, "\\d\\dh").map(([, found]) => found),
    Array.from({ length: 24 }, (_, hour) => count((date) => date.getUTCHours() === hour)),
  );
  assert.ok(out.includes(`weekend: ${share((date) => date.getUTCDay() % 6 === 0)}`), out);
  assert.ok(out.includes(`06h): ${share((date) => (date.getUTCHours() + 2) % 24 < 8)}`), out);
}

// Either side of the epoch and of an hour, then uneven steps from 1684 to 2254.
const millis = [
  -1,
  0,
  -3_600_000,
  -3_600_001,
  ...Array.from({ length: 500 }, (_, i) => 72_123_457 * i * i - 9e12),
];

Deno.test("start counts nanoseconds as Date does, before 1970 too, and leaves out NaT", async () => {
  const stamps = millis.map((ms) => BigInt(ms) * 1_000_000n + 999_999n);
  for (const descr of ["<i8", "<M8[ns]"]) {
    const result = await start(["stamps.npy"], stampFile(descr, [NAT, ...stamps, NAT]));
    assertCounts(result, millis.map((ms) => new Date(ms)));
    assert.match(result.out, /Left out: 2 NaT/);
  }
});

Deno.test("start heeds the unit of datetime64", async () => {
  for (const [unit, ms] of [["us", 1e-3], ["ms", 1], ["s", 1e3], ["m", 6e4], ["h", 36e5], ["D", 864e5]]) {
    const ticks = millis.map((time) => Math.floor(time / ms));
    const result = await start(["stamps.npy"], stampFile(`<M8[${unit}]`, ticks.map(BigInt)));
    assertCounts(result, ticks.map((tick) => new Date(Math.round(tick * ms))));
  }
});

Deno.test("start takes an empty file", async () => {
  assertCounts(await start(["stamps.npy"], stampFile("<i8", [])), []);
});

Deno.test("start says that it generated its input, which has a rhythm", async () => {
  const { code, out, err } = await start([]);
  assert.equal(code, 0, err);
  assert.match(out, /^Input: 1000000 timestamps, generated/);
  assert.match(out, /^Device: (CPU \(.*(one thread|\d+ of \d+ threads in use)\)|(?!CPU).+)$/m);
  const counts = Object.fromEntries(chart(out, "\\w+"));
  assert.ok(counts.Wed > 2 * counts.Sun && counts["14h"] > 5 * counts["02h"], out);
  assert.equal(chart(out, "[A-Z][a-z]{2}").reduce((sum, [, count]) => sum + count, 0), 1e6);
});

Deno.test("start explains a missing or wrong file", async () => {
  const cases = [
    [undefined, "there is no such file"],
    [new TextEncoder().encode("time,depth\n"), "not an .npy file"],
    [stampFile("<f8", [0n]), "holds float64"],
    [stampFile("<m8[ns]", [0n]), "holds timedelta64[ns]"],
    [stampFile("<M8[10s]", [0n]), "holds datetime64[10s]"],
    [stampFile("<M8[M]", [0n]), "holds datetime64[M]"],
  ];
  for (const [file, message] of cases) {
    const { code, out, err } = await start(["stamps.npy"], file);
    assert.deepEqual([code, out], [1, ""]);
    assert.match(err, /^Cannot read timestamps from stamps.npy: .*\n$/);
    assert.ok(err.includes(message), err);
  }
});
