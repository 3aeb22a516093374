// `load` moves a file to its device in parts.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import process from "node:process";
import { Cpu } from "../../backends/cpu/runtime/cpu.ts";
import { registerBackend } from "../../dispatch.ts";
import { arange, init, inspectFile, load, memory, save, scope, tree, zeros } from "../../mod.ts";
import { onEachDevice } from "../support/each_backend.ts";
import { field, safetensorsFile, zipFile } from "./made_up_files.ts";
import { npyFile, npyHeader } from "./npy_file.ts";
import { folderTest, inFolder, refuses } from "./support.ts";

const MIB = 2 ** 20;
const noise = (length) => Buffer.alloc(length, Uint8Array.from({ length: 251 }, (_, i) => i));

/** Runs `fn` while each read of a file passes through `onRead`, and checks that every file is closed after it. */
async function watchingReads(onRead, fn) {
  const real = process.getBuiltinModule, files = [];
  async function open(...args) {
    const file = await fs.promises.open(...args), read = file.read.bind(file);
    files.push(file);
    return Object.assign(file, { read: async (...args) => (await onRead(args[3], args[2]), read(...args)) });
  }
  process.getBuiltinModule = (id) => id === "node:fs/promises" ? { ...fs.promises, open } : real(id);
  await fn().finally(() => process.getBuiltinModule = real);
  assert.deepEqual(new Set(files.map(({ fd }) => fd)), new Set([-1]));
}

onEachDevice(
  "arrays of several parts load right, in any order of bytes and axes",
  (device) =>
    inFolder(async (folder) => {
      const odd = noise(4 * MIB + 3), wide = noise(8 * 3 * 100_001), rows = Buffer.alloc(wide.length);
      for (let i = 0; i < wide.length / 8; i++) {
        rows.writeBigInt64LE(wide.readBigInt64BE(8 * i), 8 * (i % 3 * 100_001 + Math.floor(i / 3)));
      }
      const cases = [
        ["odd", npyHeader("|u1", `(${odd.length},)`), odd, odd],
        ["flags", npyHeader("|b1", `(${odd.length},)`), odd, odd.map((byte) => byte && 1)],
        ["wide", npyHeader(">i8", "(3, 100001)", "True"), wide, rows],
      ];
      const members = Object.fromEntries(cases.map(([name, header, data]) => [name, npyFile(header, data)]));
      fs.writeFileSync(`${folder}/stored`, await zipFile(members));
      fs.writeFileSync(`${folder}/deflated`, await zipFile(members, true));
      const records = [await load(`${folder}/stored`), await load(`${folder}/deflated`)];
      for (const [name, , , expected] of cases) {
        fs.writeFileSync(`${folder}/one`, members[name]);
        const found = await load(`${folder}/one`);
        await save(`${folder}/a.safetensors`, { found });
        for (
          const t of [
            found,
            ...records.map((record) => record[name]),
            (await load(`${folder}/a.safetensors`)).found,
          ]
        ) {
          assert.equal(t.device, device);
          assert.ok(expected.equals(await t.bytes()), name);
        }
      }
    }),
);

folderTest("a backend that takes tensors only whole can load them", async (folder) => {
  const whole = {
    device: "whole",
    allocate: (byteLength) => new Uint8Array(byteLength),
    write: (memory, bytes) => memory.set(bytes),
    read: (memory, start, length) => Promise.resolve(memory.slice(start, start + length)),
    free() {},
  };
  registerBackend("whole", { open: () => whole });
  await init("whole");
  await init("cpu");
  const t = arange(600_000, { dtype: "int64" }), path = `${folder}/a.npz`;
  await save(path, { t, none: zeros(0) });
  assert.ok(Buffer.from(await t.bytes()).equals(await (await load(path, { device: "whole" })).t.bytes()));
});

Deno.test("on the CPU, parts push no other tensor out of the arena", () => {
  const cpu = new Cpu({ heapBytes: 2 ** 17 }), blocks = [0, 1, 2].map(() => cpu.allocate(2 ** 16));
  for (const [i, block] of blocks.entries()) {
    for (const at of [0, 2 ** 15]) cpu.writePart(block, at, new Uint8Array(2 ** 15).fill(i + 1));
  }
  assert.deepEqual(blocks.map(({ moves }) => moves), [0, 0, 0]);
  assert.deepEqual(blocks.map((block) => [...new Set(cpu.readNow(block, 0, 2 ** 16))]), [[1], [2], [3]]);
  cpu.rest();
});

folderTest("a file of over 4 GiB is read only where it is asked for", async (folder) => {
  const path = `${folder}/a.safetensors`, huge = 5 * 2 ** 30, shape = [5, 2 ** 30];
  const head = safetensorsFile({ huge: field("U8", shape, 0, huge), last: field("U8", [2], huge, huge + 2) });
  fs.writeFileSync(path, head);
  // The hole takes no room on the disk.
  fs.truncateSync(path, head.length + huge);
  fs.appendFileSync(path, Uint8Array.of(7, 8));
  let total = 0;
  await watchingReads((_, length) => total += length, async () => {
    assert.deepEqual((await inspectFile(path)).huge, { dtype: "uint8", shape });
    assert.deepEqual(await (await load(path, { names: ["last"] })).last.toArray(), [7, 8]);
    await refuses("load", () => load(path), "RangeError", 'in "huge", .*past the limit.*names');
  });
  assert.ok(total < MIB);
}, Deno.build.os === "windows");

/** A file of each kind, with `a` before `b`, each of several parts and hard to deflate. */
async function twoTensorFiles(folder) {
  const a = arange(600_000, { dtype: "int64" }).mul(0x2545f4914f6cdd1dn);
  const kinds = [{ format: "safetensors" }, { format: "npz" }, { format: "npz", compress: true }];
  for (const [i, options] of kinds.entries()) await save(`${folder}/${i}`, { a, b: a }, options);
  return kinds.map((_, i) => `${folder}/${i}`);
}

/** Calls `act` at the first read that takes in the byte nine tenths through the file. */
function nearEnd(path, act) {
  let mark = fs.statSync(path).size * 0.9;
  return (at, length) => at <= mark && mark < at + length && (mark = -1, act());
}

folderTest("a load that fails midway frees what it made, and closes the file", async (folder) => {
  const fail = () => Promise.reject(Object.assign(new Error("bad sector"), { code: "EIO" }));
  for (const path of await twoTensorFiles(folder)) {
    await watchingReads(
      nearEnd(path, fail),
      () => refuses("load", () => load(path), "Error", 'in "b", .*sector'),
    );
    await watchingReads(
      nearEnd(path, () => fs.truncateSync(path, 100)),
      () => refuses("load", () => load(path), "RangeError", 'in "b", .*cut short while'),
    );
  }
});

folderTest("a load outlasts a scope that ends first, and belongs to one that waits", async (folder) => {
  for (const path of await twoTensorFiles(folder)) {
    const before = memory().live, { promise: midway, resolve } = Promise.withResolvers();
    await watchingReads(nearEnd(path, resolve), async () => {
      let loading;
      const request = scope(async () => {
        loading = load(path);
        await midway;
        throw new Error("gave up");
      });
      await assert.rejects(request, /gave up/);
      const { a, b } = await loading;
      assert.ok(Buffer.from(await a.bytes()).equals(await b.bytes()));
      tree.dispose([a, b]);
    });
    await scope(async () => void await load(path));
    assert.equal(memory().live, before);
  }
});

folderTest("load takes at most 64 MiB beyond its tensors", async (folder) => {
  const t = zeros(48 * MIB), mod = new URL("../../mod.ts", import.meta.url).href;
  const script = `import { load, ones } from "${mod}";
    const mib = (key) => Deno.readTextFileSync("/proc/self/status").match(key + ":\\\\s*(\\\\d+)")[1] / 1024;
    await ones(10_000).sum().item();
    const before = mib("VmRSS");
    await load(Deno.args[0]);
    console.log(String(mib("VmHWM") - before));`;
  const path = `${folder}/a`,
    kinds = [{ format: "npy" }, { format: "safetensors" }, { format: "npz", compress: true }];
  for (const options of kinds) {
    await save(path, options.format === "npy" ? t : { t }, options);
    const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script, path] }).output();
    const beyond = parseFloat(new TextDecoder().decode(stdout)) - 192;
    assert.ok(beyond < 64, `${options.format} took ${beyond} MiB`);
  }
}, Deno.build.os !== "linux");
