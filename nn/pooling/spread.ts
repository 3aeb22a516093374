// The way back through a pooling: from each window to its elements.
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { iota } from "../../ops/create/ranges.ts";
import { framed, splitAxes, type Windows } from "./windows.ts";

/** The row-major place of each element within its block, in a shape that broadcasts over the blocks. */
export function placesInBlock(blocks: Tensor, pass: readonly Windows[]): Tensor {
  const shape = pass.flatMap(({ stride }) => [1, stride]).concat(
    blocks.shape.slice(pass.at(-1)!.axis + pass.length + 1).fill(1),
  );
  return iota(viewOf(blocks).storage.backend, pass.reduce((product, { stride }) => product * stride, 1))
    .reshape(shape);
}

/**
 * Gives each element the sum of `g` over the windows that hold it, or with `chosen` over those that chose its place.
 * The axes are seen as blocks of one stride. A window reaches into few of those, and into just one if the windows
 * abut, so this is a broadcast for each and no scatter.
 */
export function spread(g: Tensor, pass: readonly Windows[], chosen?: Tensor): Tensor {
  const [{ axis, size, stride, count }] = pass, reach = Math.ceil(size / stride), blocks = count + reach - 1;
  // Only a pass along one axis reaches further than one block.
  const inBlock = (t: Tensor, shift: number): Tensor => {
    const moved = framed(t, [{ axis, shift, length: blocks }], 0);
    return moved.reshape(splitAxes(moved.shape, pass, (_, length) => [length, 1]));
  };
  const terms = Array.from({ length: reach }, (_, shift) => {
    const term = inBlock(g, shift), first = shift * stride;
    if (chosen) return inBlock(chosen, shift).sub(first).eq(placesInBlock(term, pass)).where(term, 0);
    return first + stride <= size ? term : placesInBlock(term, pass).lt(size - first).where(term, 0);
  });
  const shape = g.shape.with(axis, blocks);
  const whole = terms.reduce((a, b) => a.add(b))
    .broadcastTo(splitAxes(shape, pass, ({ stride }, length) => [length, stride]))
    .reshape(splitAxes(shape, pass, ({ stride }, length) => [length * stride]));
  return framed(whole, pass.map(({ axis, padding, length }) => ({ axis, shift: -padding, length })), 0);
}
