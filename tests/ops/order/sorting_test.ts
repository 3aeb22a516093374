import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { DTYPE_NAMES, DTYPES } from "../../../dispatch/dtype.ts";
import { tensor } from "../../../mod.ts";
import { BACKENDS, CPU, REFERENCE } from "../../support/backends.ts";
import { testOn } from "../../support/each_backend.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { checkRows } from "./check_rows.ts";

async function checkDTypes(dtypes) {
  for (const [i, dtype] of dtypes.entries()) {
    await checkRows(dtype, [70, 9], [1, 4], i);
    await checkRows(dtype, [3, 700], [10], i + 1);
    await checkRows(dtype, [2, 7681], [1, 100, 5000], i);
  }
}

/** Around the longest short rows and whole tiles; past one group of tiles; many rows to a workgroup. */
async function checkSizes() {
  for (const length of [1, 2, 48, 49, 256, 257, 4096, 4097, 7680]) {
    await checkRows("float32", [3, length], [1], length);
  }
  for (const length of [2048, 2049]) await checkRows("int64", [2, length], [7], length);
  // Every depth of merging, with little padding and with much, and a last workgroup that is not full.
  for (let pitch = 4; pitch <= 2048; pitch *= 2) {
    for (const [dtype, length] of [["int8", pitch - 1], ["uint32", pitch + 1], ["uint64", pitch / 2 + 1]]) {
      await checkRows(dtype, [4096 / pitch + 1, length], [2], length + Math.log2(pitch));
    }
  }
  await checkRows("int16", [2, 130_000], [3, 5000], 1);
  await checkRows("uint8", [2100, 130], [2], 2);
}

/** The bytes in `varying` take any values. Byte `rare` differs in one element, which is in the last row's last tile. */
const mostlyAlike = (varying, rare) => (random, dtype, count) => {
  const width = DTYPES[dtype].bytes;
  return new Uint8Array(count * width).map((_, at) =>
    varying.includes(at % width) ? random.between(0, 255) : at === (count - 2) * width + rare ? 1 : 2
  );
};

for (const tested of BACKENDS) {
  testOn(tested, "sorting misses no byte among those that most keys share", async () => {
    await tested.use();
    const length = tested === CPU ? 70_000 : 4100;
    for (const dtype of ["int32", "int64", "float64"]) {
      for (let byte = 0; byte < DTYPES[dtype].bytes; byte++) {
        await checkRows(dtype, [2, length], [], byte, mostlyAlike([0], byte));
        await checkRows(dtype, [1, length], [], byte + 1, mostlyAlike([byte], -1));
      }
    }
    await checkRows("int64", [1, 20_000], [4000], 1, mostlyAlike([0, 1, 2], 6));
  });
}

for (const tested of [REFERENCE, ...BACKENDS]) {
  testOn(tested, "sorting is stable and keeps each element's bits", async () => {
    await tested.use();
    await checkDTypes(DTYPE_NAMES);
    await checkSizes();
  });
}

testOn(CPU, "portable sorting is stable and keeps each element's bits", async () => {
  await CPU.use({ portable: true });
  await checkDTypes(DTYPE_NAMES);
});

gpuTest(
  "rows past the binding limit are sorted in batches, unrolled and with emulated 64-bit keys",
  async () => {
    useBackend(
      await gpuBackend({ portable: true, maxBindingBytes: 2 ** 16, maxWorkgroups: 3, unroll: true }),
    );
    await checkRows("float64", [3, 4000], [5], 1);
    await checkRows("int64", [1001, 11], [3], 2);
    using values = tensor(Float64Array.from({ length: 20_001 }, (_, i) => i % 5));
    assert.throws(() => values.sort(), /RangeError: Cannot run sort: .* binding limit/);
  },
);
