// Each pass on IR alone. The suites in tests/system/agreement check the values that the lowered kernels give.
import assert from "node:assert/strict";
import { range, repeat } from "../../../compiler/ir/control.ts";
import { localArray, variable } from "../../../compiler/ir/memory.ts";
import { verify } from "../../../compiler/ir/verify.ts";
import { dropDeadCode } from "../../../compiler/passes/drop_dead_code.ts";
import { emulateFloat64 } from "../../../backends/webgpu/passes/emulate_float64.ts";
import { makeFloatsExact } from "../../../backends/webgpu/passes/exact_floats.ts";
import { keepRolled } from "../../../backends/webgpu/passes/keep_rolled.ts";
import { lower } from "../../../backends/webgpu/passes/lower.ts";
import { emulateInt64 } from "../../../backends/webgpu/passes/lower_int64.ts";
import { packWords } from "../../../backends/webgpu/passes/pack_words.ts";
import { splitLocals } from "../../../backends/webgpu/passes/split_locals.ts";
import { unroll } from "../../../backends/webgpu/passes/unroll.ts";
import { widenIntegers } from "../../../backends/webgpu/passes/widen_integers.ts";
import { widenHalves, widenHalvesInHardware } from "../../../compiler/passes/widen_halves.ts";
import { printWgsl } from "../../../backends/webgpu/wgsl/module.ts";
import { DTYPE_NAMES } from "../../../dispatch/dtype.ts";
import { countOf, kernelOf, nodesOf, typesIn } from "../../compiler/ir_support.ts";

function through(kernel, ...passes) {
  const result = passes.reduce((current, pass) => pass(current), kernel);
  verify(result);
  return result;
}

const chain = (type) => kernelOf(type, (x, y, scalar) => variable(x.add(y)).get().mul(scalar).sub(3));

Deno.test("widening leaves no half in values, constants, locals or buffers", () => {
  for (const type of ["float16", "bfloat16"]) {
    for (const pass of [widenHalves, widenHalvesInHardware]) {
      assert(!typesIn(through(chain(type), pass)).has(type));
    }
  }
});

Deno.test("widening rounds once after each operation, and not again on the store", () => {
  const widened = (kernel) => through(kernel, widenHalvesInHardware, dropDeadCode);
  assert.equal(countOf(widened(chain("float16")), "packHalf"), 3);
  const copy = widened(kernelOf("float16", (x) => x));
  assert.equal(countOf(copy, "packHalf") + countOf(copy, "unpackHalf"), 0);
});

Deno.test("exact floats pin each hardware result, and the operands in float64", () => {
  const product = kernelOf("float32", (x, y) => x.mul(y));
  assert.equal(countOf(through(product, makeFloatsExact), "pin"), 1);
  assert.equal(countOf(through(chain("float64"), makeFloatsExact), "pin"), 9);
});

Deno.test("floats are compared as integers", () => {
  const kernel = through(kernelOf("float32", (x, y) => x.lt(y), "bool"), makeFloatsExact);
  assert.deepEqual(nodesOf(kernel).filter(({ op }) => op === "lt").map(({ args }) => args[0].type), [
    "int32",
  ]);
});

Deno.test("packing makes buffers words, atomic where threads share them", () => {
  const shapes = (type) =>
    through(kernelOf(type, (x) => x), packWords).buffers.map((b) => [b.type, b.words, b.atomic]);
  assert.deepEqual(shapes("uint8"), [["uint32", 1, false], ["uint32", 1, true]]);
  assert.deepEqual(shapes("float32"), [["uint32", 1, false], ["uint32", 1, false]]);
  assert.deepEqual(shapes("int64"), [["uint32", 2, false], ["uint32", 2, false]]);
});

Deno.test("emulation removes the 64-bit types in turn", () => {
  const soft = through(chain("float64"), makeFloatsExact, packWords, emulateFloat64);
  assert(!typesIn(soft).has("float64") && typesIn(soft).has("uint64"));
  const words = typesIn(through(soft, emulateInt64));
  assert(!words.has("uint64") && !words.has("int64") && words.has("pair"));
});

Deno.test("native 64-bit code leaves the compiler no sign to extend", () => {
  for (const from of ["int8", "int16", "int32", "uint8", "uint16", "uint32"]) {
    for (const to of ["int64", "uint64"]) {
      const widenings = nodesOf(lower(kernelOf(from, (x) => x.cast(to), to), { int64: true }))
        .filter(({ op, result }) => op === "cast" && result.type.endsWith("int64"))
        .map(({ args, result }) => [args[0].type.startsWith("int"), result.type]);
      assert.deepEqual(widenings, from.startsWith("int") ? [] : [[false, "uint64"]]);
    }
  }
});

Deno.test("narrow integers are wrapped after each operation that can overflow", () => {
  const kernel = through(kernelOf("uint8", (x, y) => x.add(y).mul(y).max(x)), widenIntegers);
  assert(!typesIn(kernel).has("uint8"));
  assert.equal(countOf(kernel, "and"), 2);
});

Deno.test("an unrolled kernel keeps its arrays of 64-bit values as words", () => {
  for (const dtype of ["int64", "uint64", "float64"]) {
    const kernel = kernelOf(dtype, (x, y) => {
      const held = localArray(dtype, 3, "held");
      held.store(0, x);
      held.store(2, y);
      return held.load(2);
    });
    const accesses = nodesOf(through(kernel, splitLocals))
      .filter(({ kind, place }) => kind !== "declare" && place?.name === "held");
    assert.deepEqual(accesses.map(({ args }) => args.at(-1).constant), [0, 3, 2, 5, 2, 5]);
    assert(accesses.every(({ place }) => place.type === "uint32" && place.length === 6));
  }
});

Deno.test("unrolling copies a body, with locals of its own", () => {
  const looped = kernelOf("uint32", (x) => {
    const sum = variable(x);
    repeat(4, (i) => sum.set(variable(sum.get().add(i)).get()));
    return sum.get();
  });
  const kernel = through(looped, unroll), declared = nodesOf(kernel).filter(({ kind }) => kind === "declare");
  assert.equal(countOf(kernel, "repeat"), 0);
  assert.deepEqual(nodesOf(kernel).filter(({ op }) => op === "add").map(({ args }) => args[1].constant), [
    0,
    1,
    2,
    3,
  ]);
  assert.equal(new Set(declared.map(({ place }) => place)).size, 5);
});

Deno.test("a compact repeat stays a loop if it is bulky, and no index into a local array varies", () => {
  const lowered = (compact, compute) => {
    const kernel = kernelOf("float32", (x, y) => {
      const values = localArray("float32", 8), update = (at) => values.store(at, compute(values.load(at), y));
      repeat(8, (i) => values.store(i, x.fastAdd(i.fastCast("float32"))));
      repeat(2, (run) => repeat(4, (lane) => update(run.mul(4).add(lane)), { compact }));
      return range(8).map((i) => values.load(i)).reduce((a, b) => a.fastAdd(b));
    });
    return nodesOf(lower(kernel, { unroll: true }));
  };
  const copies = (nodes) => nodes.filter(({ callee }) => callee?.name === "div_float32").length;
  const [rolled, unrolled] = [true, false].map((compact) => lowered(compact, (x, y) => x.div(y)));
  assert.deepEqual([rolled, unrolled].map(copies), [2, 8]);
  assert(lowered(true, (x, y) => x.fastAdd(y)).every(({ kind }) => kind !== "loop"));

  const makers = new Map(rolled.map((node) => [node.result, node]));
  const isFixed = (ref) =>
    ref.constant !== undefined ||
    (makers.get(ref).kind === "primitive" && makers.get(ref).args.every(isFixed));
  const accesses = rolled.filter(({ kind, place }) => kind !== "declare" && place?.length === 8);
  assert(accesses.length > 8 && accesses.every(({ args }) => isFixed(args.at(-1))));
});

Deno.test("only a software adapter gets loops whose length its compiler cannot see", () => {
  const looped = kernelOf("uint32", (x) => {
    const sum = variable(x);
    repeat(4, (i) => repeat(3, (j) => sum.set(sum.get().add(i.mul(j)))));
    return sum.get();
  });
  const kernel = through(looped, keepRolled), pins = nodesOf(kernel).filter(({ op }) => op === "pin");
  assert.deepEqual([countOf(kernel, "repeat"), countOf(kernel, "loop")], [0, 2]);
  assert.deepEqual(pins.map(({ args }) => args[0].constant), [4, 3]);
  assert.equal(countOf(lower(looped, { software: true }), "loop"), 2);
  for (const unroll of [false, true]) assert.equal(countOf(lower(looped, { unroll }), "loop"), 0);
});

Deno.test("only on a software adapter does each comparison of integers have a hidden side", () => {
  const comparisons = (type, target) => {
    const nodes = nodesOf(lower(kernelOf(type, (x) => x.eq(0).xor(x.lt(0)).xor(x.gt(1)), "bool"), target));
    const makers = new Map(nodes.map((node) => [node.result, node]));
    const isHidden = (ref) => {
      const { op, args } = makers.get(ref) ?? {};
      return op === "pin" || (["or", "cast", "bitcast"].includes(op) && isHidden(args.at(-1)));
    };
    return nodes.filter(({ op }) => ["eq", "lt", "le"].includes(op)).map(({ args }) => args.some(isHidden));
  };
  for (const type of DTYPE_NAMES.filter((type) => type !== "bool")) {
    for (const int64 of [false, true]) {
      assert.deepEqual(new Set(comparisons(type, { int64, software: true })), new Set([true]), type);
      assert.deepEqual(new Set(comparisons(type, { int64 })), new Set([false]), type);
    }
  }
});

Deno.test("dead code goes, with all that only it used", () => {
  const kernel = through(kernelOf("int32", (x, y, scalar) => (y.mul(scalar).add(x), x)), dropDeadCode);
  assert.deepEqual(kernel.body.map(({ kind }) => kind), ["load", "store"]);
});

Deno.test("every cast lowers to core WGSL on the portable target", () => {
  const portable = { int64: false, float64: false, exactHalfPacking: false, unroll: true };
  for (const from of DTYPE_NAMES) {
    for (const to of DTYPE_NAMES) {
      const wgsl = printWgsl(lower(kernelOf(from, (x) => x.cast(to), to), portable));
      assert.doesNotMatch(wgsl, /\b([iuf]64|f16|enable|pack2x16float)\b/);
    }
  }
});
