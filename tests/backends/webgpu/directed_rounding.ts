// Makes a device round in one direction, as WGSL allows. Each result of the hardware is moved to its other
// neighbour where it was rounded the other way.
import { lower } from "../../../backends/webgpu/passes/lower.ts";
import type { Abilities } from "../../../backends/webgpu/runtime/abilities.ts";
import { PipelineCache } from "../../../backends/webgpu/runtime/pipelines.ts";
import { printWgsl } from "../../../backends/webgpu/wgsl/module.ts";
import { defineFunction } from "../../../compiler/ir/control.ts";
import type { Kernel } from "../../../compiler/ir/nodes.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

export type Direction = "zero" | "up" | "down";

// The pass sees lowered code, so it keeps to the types and primitives that WGSL has.
const bitsOf = (x: Value): Value => x.bitcast("uint32");
const fieldOf = (x: Value): Value => bitsOf(x).shr(23).and(0xff);
const isNormal = (x: Value): Value => fieldOf(x).sub(1).lt(254);
const isNegative = (x: Value): Value => bitsOf(x).shr(31).eq(1);
const significandOf = (x: Value): Value => bitsOf(x).and(0x7fffff).or(0x800000);

function passFor(direction: Direction): Pass {
  /** `excess` is an int32 with the sign of the true magnitude less that of `nearest`. */
  function redirect(nearest: Value, excess: Value, applies: Value): Value {
    const negative = isNegative(nearest);
    const outward = { zero: constant("bool", false), up: negative.not(), down: negative }[direction];
    const bits = bitsOf(nearest);
    const moved = outward.select(
      bits.add(excess.gt(0).cast("uint32")),
      bits.sub(excess.lt(0).cast("uint32")),
    );
    return applies.and(isNormal(nearest)).select(moved, bits).bitcast("float32");
  }

  const add = defineFunction("directedAdd", (x: Value, y: Value) => {
    const ordered = bitsOf(x).shl(1).ge(bitsOf(y).shl(1)), sum = x.fastAdd(y).pin();
    const lost = ordered.select(y, x).pin().fastSub(sum.fastSub(ordered.select(x, y).pin()).pin()).pin();
    const excess = isNegative(lost).xor(isNegative(sum)).select(constant("int32", -1), 1);
    const result = redirect(sum, excess, isNormal(lost));
    if (direction !== "down") return result;
    return bitsOf(x).xor(bitsOf(y)).eq(2 ** 31).and(fieldOf(x).lt(255)).select(-0, result);
  });

  const mul = defineFunction("directedMul", (x: Value, y: Value) => {
    const product = x.fastMul(y).pin(), shift = fieldOf(product).add(150).sub(fieldOf(x)).sub(fieldOf(y));
    // Both terms overflow, but their difference is small.
    const excess = significandOf(x).mul(significandOf(y)).sub(significandOf(product).shl(shift.and(31)));
    return redirect(product, excess.bitcast("int32"), isNormal(x).and(isNormal(y)));
  });

  const convert = defineFunction("directedCast", (integer: Value) => {
    const nearest = integer.fastCast("float32").pin(), bits = integer.bitcast("uint32");
    const magnitude = isNegative(nearest).select(bits.neg(), bits);
    const excess = magnitude.sub(significandOf(nearest).shl(fieldOf(nearest).sub(150).and(31)));
    return redirect(nearest, excess.bitcast("int32"), fieldOf(nearest).gt(150));
  });

  return definePass({
    node(node, [x, y]) {
      if (node.kind !== "primitive") return undefined;
      const { op, result: { type } } = node;
      // These two only need to be wrong, for their self-tests to withdraw them.
      if (op === "packHalf") return primitive(op, [bitsOf(x).and(0xffffe000).bitcast("float32")], type);
      if (op === "fastAdd" && type === "float64") {
        return x.fastAdd(y).bitcast("uint64").or(1n).bitcast(type);
      }
      if (type !== "float32") return undefined;
      if (op === "fastAdd") return add(x, y);
      if (op === "fastSub") return add(x, bitsOf(y).xor(2 ** 31).bitcast(type));
      if (op === "fastMul") return mul(x, y);
      return op === "fastCast" && x.type !== "float64" ? convert(x) : undefined;
    },
  });
}

/** Every shader that is compiled until the result is disposed rounds in this direction. */
export function roundToward(direction: Direction): Disposable {
  const pass = passFor(direction), { get } = PipelineCache.prototype;
  const { createShaderModule } = GPUDevice.prototype;
  let code = "";
  PipelineCache.prototype.get = function <Source extends { readonly kernel: Kernel }>(
    key: string,
    abilities: Abilities,
    build: () => Source,
  ) {
    return (get<Source>).call(this, key, abilities, () => {
      const source = build();
      code = printWgsl(pass(lower(source.kernel, abilities)), abilities.clampLoads);
      return source;
    });
  };
  GPUDevice.prototype.createShaderModule = function (module) {
    return createShaderModule.call(this, { ...module, code });
  };
  return {
    [Symbol.dispose]() {
      PipelineCache.prototype.get = get;
      GPUDevice.prototype.createShaderModule = createShaderModule;
    },
  };
}
