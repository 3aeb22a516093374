// Each pass is really run, in the dialects that need it. Most guard against a fault of one driver or only buy
// speed, so on any other adapter no value would show that one is missing.
import assert from "node:assert/strict";
import { lower } from "../../../backends/webgpu/passes/lower.ts";
import { printWgsl } from "../../../backends/webgpu/wgsl/module.ts";
import { repeat } from "../../../compiler/ir/control.ts";
import { localArray, variable } from "../../../compiler/ir/memory.ts";
import { Program } from "../../../compiler/program.ts";
import { div } from "../../../compiler/rules/mod.ts";
import { costOf } from "../../../backends/webgpu/kernels/cost.ts";
import { primitive } from "../../../compiler/ir/value.ts";
import { scope, tensor } from "../../../mod.ts";
import { countOf, kernelOf, nodesOf, typesIn } from "../../compiler/ir_support.ts";
import { onFreshGpu, tamperOnce } from "./gpu_support.ts";

const WIDE = { int64: true, float64: true };

Deno.test("what a GPU gets wrong is done on bits", () => {
  const remainder = kernelOf("int32", (x, y) => primitive("remainder", [x, y], "int32"));
  assert.equal(countOf(lower(remainder, {}), "remainder"), 0);
  const maxima = nodesOf(lower(kernelOf("float32", (x, y) => x.max(y)), {})).filter(({ op }) => op === "max");
  assert.deepEqual(new Set(maxima.map(({ result }) => result.type)), new Set(["uint32"]));
});

Deno.test("halves are widened, by the hardware only where that is exact", () => {
  for (const exactHalfPacking of [false, true]) {
    const kernel = lower(kernelOf("float16", (x, y) => x.add(y)), { exactHalfPacking });
    assert(!typesIn(kernel).has("float16"));
    assert.equal(countOf(kernel, "packHalf") > 0, exactHalfPacking);
  }
});

Deno.test("native float64 division has a way round for the rare quotients", () => {
  const branches = (compute) => countOf(lower(kernelOf("float64", compute), WIDE), "if");
  assert.equal(branches((x, y) => x.mul(y)), 0);
  assert(branches((x, y) => x.div(y)) > 0);
});

Deno.test("exact float operations are pinned", () => {
  assert(countOf(lower(kernelOf("float32", (x, y) => x.mul(y)), {}), "pin") > 0);
});

Deno.test("buffers and uniforms are words", () => {
  for (const type of ["uint8", "float32", "int64"]) {
    const { buffers, uniforms } = lower(kernelOf(type, (x, _, scalar) => x.add(scalar)), WIDE);
    assert.deepEqual(new Set([...buffers, ...uniforms].map(({ type }) => type)), new Set(["uint32"]), type);
  }
});

Deno.test("dead code is dropped", () => {
  assert.equal(countOf(lower(kernelOf("uint32", (x, y) => (x.mul(y), x)), {}), "mul"), 0);
});

Deno.test("loops are written out where that is asked for", () => {
  const looped = kernelOf("uint32", (x, y) => {
    const product = variable(x);
    repeat(4, () => product.set(product.get().mul(y)));
    return product.get();
  });
  assert.deepEqual([false, true].map((unroll) => countOf(lower(looped, { unroll }), "mul")), [1, 4]);
});

/** For each comparison of a lowered kernel, whether a side is or-ed with the hidden zero. */
function hiddenSides(kernel) {
  const nodes = nodesOf(kernel), makers = new Map(nodes.map((node) => [node.result, node]));
  const isHidden = (ref) => {
    const { op, args } = makers.get(ref) ?? {};
    return op === "pin" || (["or", "cast", "bitcast"].includes(op) && isHidden(args.at(-1)));
  };
  return nodes.filter(({ op }) => ["eq", "lt", "le"].includes(op)).map(({ args }) => args.some(isHidden));
}

// Of the software adapters only the newer ones give wrong values without this, so the test looks at the shader.
onFreshGpu(
  "the shader that a software adapter compiles hides what integers are compared with",
  async (gpu) => {
    const { info } = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    const isSoftware = info.isFallbackAdapter || /llvmpipe/.test(info.description);
    let launched, compiled;
    gpu.onLaunch = (kernel) => launched = kernel;
    tamperOnce(gpu.queue.device, "createShaderModule", (module) => compiled = module);
    await scope(() =>
      tensor([1, 2], { dtype: "int32" }).floorDivide(tensor([7, 0], { dtype: "int32" })).data()
    );
    const lowered = lower(launched, gpu.abilities);
    assert.equal(compiled.code, printWgsl(lowered, gpu.abilities.clampLoads));
    assert.deepEqual(new Set(hiddenSides(lowered)), new Set([isSoftware]));
  },
);

Deno.test("an unrolled kernel splits its arrays of 64-bit values", () => {
  const kernel = kernelOf("uint64", (x, y) => {
    const held = localArray("uint64", 2, "held");
    held.store(x.low(), y);
    return held.load(0);
  });
  const { place } = nodesOf(lower(kernel, { ...WIDE, unroll: true })).find(({ place }) =>
    place?.name === "held"
  );
  assert.deepEqual([place.type, place.length], ["uint32", 4]);
});

Deno.test("repeated work is done once", () => {
  assert.equal(countOf(lower(kernelOf("uint32", (x, y) => x.mul(y).add(x.mul(y))), {}), "mul"), 1);
});

Deno.test("a formula's cost counts its code", () => {
  const program = new Program(), x = program.input("float32");
  div(program, [x, x], "float32");
  assert(costOf(program.steps, {}).size > 100);
});
