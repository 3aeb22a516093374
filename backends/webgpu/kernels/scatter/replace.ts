// Writes the result of a "set" in one pass: each element is the update that won its slot, or else the target's.
import { type DType, DTYPES, UNSIGNED_OF_WIDTH } from "../../../../dispatch/dtype.ts";
import { type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import { repeat, returnIf } from "../../../../compiler/ir/control.ts";
import { localArray } from "../../../../compiler/ir/memory.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { type Access, axisUniforms, type GpuView, unravel, VECTOR_BYTES } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import type { Workspace } from "../workspace.ts";
import { bindAs, declareStrided } from "./slots.ts";

interface Args {
  readonly target: Binding;
  /** One more than the winner's place along the indexed axis, or 0. */
  readonly winners: Access;
  readonly updates: Access;
  readonly output: Binding;
  readonly shape: Shape;
}

function lanesOf(bits: DType): number {
  return Math.min(4, VECTOR_BYTES / DTYPES[bits].bytes);
}

const launch = defineKernel<DType, Args>({
  name: (bits) => `replace_${bits}`,
  build(k, bits) {
    const target = k.input("target", bits, (args) => args.target);
    const winnerAt = declareStrided(k, "winners", "uint32", (args) => args.winners);
    const updateAt = declareStrided(k, "updates", bits, (args) => args.updates);
    const output = k.output("output", bits, (args) => args.output);
    const shape = axisUniforms(k, "shape", 3, 1, (args) => args.shape);
    const last = k.index("last", (args) => sizeOf(args.shape) - 1);
    const lanes = lanesOf(bits), vector = k.globalThread(), values = localArray(bits, lanes);
    returnIf(vector.mul(lanes).gt(last));
    target.loadVector(vector, values);
    // Without branches the lanes' loads overlap. Elements without a winner all load the first update.
    repeat(lanes, (lane) => {
      const coordinates = unravel(vector.mul(lanes).add(lane).min(last), shape),
        winner = winnerAt(coordinates);
      const isKept = winner.eq(0),
        place = coordinates.with(1, winner.sub(1)).map((at) => isKept.select(0, at));
      values.store(lane, isKept.select(values.load(lane), updateAt(place)));
    });
    output.storeVector(vector, values);
  },
});

export function replace(
  space: Workspace,
  target: GpuView,
  winners: GpuView,
  updates: GpuView,
  output: GpuView,
): void {
  const { shape, dtype } = output, bits = UNSIGNED_OF_WIDTH[DTYPES[dtype].bytes];
  const args = {
    target: space.bind(space.dense(target)),
    winners: bindAs(space, winners, shape),
    updates: space.bind(updates),
    output: space.bind(output),
    shape,
  };
  launch(space.gpu, bits, args, Math.ceil(sizeOf(shape) / lanesOf(bits) / WORKGROUP_SIZE));
}
