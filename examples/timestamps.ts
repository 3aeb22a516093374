/**
 * A program that counts timestamps by weekday and hour, in UTC, on the best device: `deno task start [FILE.npy]`.
 *
 * @module
 */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { decodeNpy, describeDevice, fuse, init, scope, type Tensor, tensor } from "../mod.ts";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const HOURS = Array.from({ length: 24 }, (_, hour) => `${hour}h`.padStart(3, "0"));
const WEEK = 7 * 24;
/** NumPy's "not a time". */
const NAT = -(2n ** 63n);
/** The nanoseconds in each unit of datetime64. */
const UNITS = new Map([["ns", 1], ["us", 1e3], ["ms", 1e6], ["s", 1e9], ["m", 6e10], ["h", 36e11], [
  "D",
  864e11,
]]);

/** The whole job. Floor division and a remainder of the divisor's sign keep times before 1970 right. */
const hourOfWeek = fuse((stamps: Tensor, nanosPerTick: number) => {
  const hours = nanosPerTick > 36e11 ? stamps.mul(24) : stamps.floorDivide(36e11 / nanosPerTick);
  const sinceMonday = hours.add(3 * 24).remainder(WEEK); // 1970-01-01 was a Thursday
  return stamps.ne(NAT).where(sinceMonday, WEEK).astype("uint8");
});

/** The counts by weekday and by hour. Only these leave the device. */
function readCounts(stamps: Tensor, nanosPerTick: number): Promise<number[][]> {
  return scope(() => {
    // The last bin takes the NaTs.
    const week = hourOfWeek(stamps, nanosPerTick).bincount({ length: WEEK + 1 }).slice(":-1").reshape([
      7,
      24,
    ]);
    return Promise.all([1, 0].map(async (axis) => Array.from(await week.sum(axis).data(), Number)));
  });
}

function load(path: string): [stamps: Tensor, nanosPerTick: number] {
  // `deno task` moves to the project's root, and names the folder that the user was in.
  const file = readFileSync(resolve(process.env.INIT_CWD ?? ".", path));
  const stamps = decodeNpy(file, { device: "cpu" });
  // A tensor has no unit, so that comes from the text of the file's header.
  const header = new TextDecoder().decode(file.subarray(0, 2 ** 17));
  const type = header.match(/descr['"]\s*:\s*[ub]?['"][<>|=]?(.*?)['"]/)?.[1] ?? "";
  const nanosPerTick = UNITS.get(type === "i8" ? "ns" : type.match(/^M8\[(.*)\]$/)?.[1] ?? "");
  if (nanosPerTick) return [stamps, nanosPerTick];
  const found = stamps.dtype === "int64"
    ? type.replace("M8", "datetime64").replace("m8", "timedelta64")
    : stamps.dtype;
  throw new Error(
    `it holds ${found}, not int64 nanoseconds or datetime64 in ${[...UNITS.keys()].join(", ")}`,
  );
}

/** A million moments from 1960 to 2030, as in a service's log: most in the afternoon, and fewer on a weekend. */
function generate(): [stamps: Tensor, nanosPerTick: number] {
  function moment(): bigint {
    const millis = Math.floor((70 * Math.random() - 10) * 365.25 * 864e5), date = new Date(millis);
    const daily = 0.55 + 0.45 * Math.cos((millis / 36e5 - 14) * Math.PI / 12);
    const weekly = date.getUTCDay() % 6 === 0 ? 0.45 : 1;
    return Math.random() < daily * weekly ? BigInt(millis) * 1_000_000n : moment();
  }
  return [tensor(BigInt64Array.from({ length: 1e6 }, moment), { device: "cpu" }), 1];
}

function printChart(title: string, labels: string[], counts: number[]): void {
  const most = Math.max(...counts, 1), width = String(most).length;
  console.log(`\n${title}`);
  for (const [i, count] of counts.entries()) {
    const bar = "█".repeat(Math.ceil(40 * count / most));
    console.log(`${labels[i]} ${String(count).padStart(width)} ${bar}`.trimEnd());
  }
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const [path, ...others] = process.argv.slice(2);
if (others.length > 0 || path?.startsWith("-")) fail("Usage: deno task start [FILE.npy]");
let onCpu: Tensor, nanosPerTick: number;
try {
  [onCpu, nanosPerTick] = path === undefined ? generate() : load(path);
} catch (error) {
  const { code, message } = error as Error & { code?: string };
  fail(`Cannot read timestamps from ${path}: ${code === "ENOENT" ? "there is no such file" : message}`);
}

const device = await init();
console.log(
  `Input: ${onCpu.size} timestamps, ${path ? `from ${path}` : "generated, since no FILE.npy was given"}`,
);

const stamps = await onCpu.to(device);
const start = performance.now();
await readCounts(stamps, nanosPerTick);
const compiled = performance.now();
const counts = await readCounts(stamps, nanosPerTick);
const end = performance.now();

if (String(counts) !== String(await readCounts(await onCpu.to("reference"), nanosPerTick))) {
  fail(
    `The result differs from the reference. \`deno task verify --device ${device}\` shows which op is at fault.`,
  );
}

const [byWeekday, byHour] = counts;
const sum = (values: number[]) => values.reduce((a, b) => a + b), total = sum(byWeekday);
const share = (part: number[]) => `${(100 * sum(part) / Math.max(total, 1)).toFixed(1)}%`;
const weekend = byWeekday.slice(5), night = byHour.filter((_, hour) => hour >= 22 || hour < 6);
if (total < stamps.size) console.log(`Left out: ${stamps.size - total} NaT (not a time)`);
printChart("By weekday (UTC)", WEEKDAYS, byWeekday);
printChart("By hour (UTC)", HOURS, byHour);
console.log(`\nOn a weekend: ${share(weekend)}. At night (22h to 06h): ${share(night)}.`);
console.log("Equal to the reference.");
// On the CPU this tells how many threads the work has used.
console.log(`Device: ${describeDevice()}`);
console.log(
  `Time, with the read: ${(end - compiled).toFixed(1)} ms (${(compiled - start).toFixed(1)} ms on first use)`,
);
