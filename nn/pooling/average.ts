// The average of each window.
import { apply } from "../../ops/core/apply.ts";
import { composite } from "../../ops/core/composite.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { iota } from "../../ops/create/ranges.ts";
import type { CustomPrimitive } from "../../transforms/primitive_table.ts";
import { flushing } from "../precision.ts";
import { spread } from "./spread.ts";
import { covered, passesOf, placesOf, tilesOf, type Windows } from "./windows.ts";

function totalOf(x: Tensor, pass: readonly Windows[]): Tensor {
  const whole = covered(x, pass, 0), tiled = tilesOf(whole, pass);
  return tiled
    ? tiled.tiles.sum({ axis: tiled.axis })
    : flushing(() => placesOf(whole, pass).reduce((a, b) => a.add(b)));
}

/** Going back through each view would take a pass over the input for each place in a window. */
function poolTotal(x: Tensor, pass: readonly Windows[]): Tensor {
  const primitive: CustomPrimitive = {
    kind: "composite",
    run: ([x]) => [composite(() => totalOf(x, pass))],
    backward: ([g]) => [spread(g, pass)],
  };
  return apply(primitive, [x], undefined)[0];
}

/** How many elements of each window count, lined up with its axis. What lies past the padding never does. */
function countsOf(
  x: Tensor,
  { axis, length, size, stride, padding, count }: Windows,
  countsPadding: boolean,
): Tensor | number {
  const [low, high] = countsPadding ? [0, length + 2 * padding] : [padding, length + padding];
  if (low === 0 && (count - 1) * stride + size <= high) return size;
  const starts = iota(viewOf(x).storage.backend, count).mul(stride);
  return starts.add(size).minimum(high).sub(starts.maximum(low)).reshape([
    count,
    ...x.shape.slice(axis + 1).fill(1),
  ]);
}

export function poolAverage(x: Tensor, all: readonly Windows[], countsPadding: boolean): Tensor {
  const divisor = all.map((windows) => countsOf(x, windows, countsPadding))
    .reduce((a, b) => typeof a !== "number" ? a.mul(b) : typeof b !== "number" ? b.mul(a) : a * b);
  const totals = passesOf(all).reduce(poolTotal, x);
  return flushing(() => totals.div(divisor));
}
