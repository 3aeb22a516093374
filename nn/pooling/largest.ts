// The largest element of each window.
import { apply } from "../../ops/core/apply.ts";
import { composite } from "../../ops/core/composite.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import type { CustomPrimitive } from "../../transforms/primitive_table.ts";
import { placesInBlock, spread } from "./spread.ts";
import { covered, placesOf, tilesOf, type Windows } from "./windows.ts";

function largestOf(x: Tensor, pass: readonly Windows[]): Tensor {
  const whole = covered(x, pass, -Infinity), tiled = tilesOf(whole, pass);
  return tiled ? tiled.tiles.max({ axis: tiled.axis }) : placesOf(whole, pass).reduce((a, b) => a.maximum(b));
}

/** The place in each window of its first element that is `best`, or NaN. */
function firstPlaces(x: Tensor, best: Tensor, pass: readonly Windows[]): Tensor {
  const whole = covered(x, pass, -Infinity), tiled = tilesOf(whole, pass);
  const isBest = (t: Tensor, best: Tensor): Tensor => t.eq(best).logicalOr(t.isNaN());
  if (tiled) {
    const { tiles, axis } = tiled;
    return isBest(tiles, best.expandDims(axis)).where(placesInBlock(tiles, pass), 2 ** 31 - 1).min({ axis });
  }
  const places = placesOf(whole, pass), { backend } = viewOf(x).storage;
  const last = filled(best.shape, places.length - 1, { dtype: "int32", backend });
  return places.slice(0, -1).reduceRight((later, t, place) => isBest(t, best).where(place, later), last);
}

/** The gradient goes to the first of equal elements, where `max` would share it among them. */
export function poolLargest(x: Tensor, pass: readonly Windows[]): Tensor {
  const primitive: CustomPrimitive = {
    kind: "composite",
    run: ([x]) => [composite(() => largestOf(x, pass))],
    backward([g], [best], [x]) {
      const chosen = firstPlaces(x.stopGradient(), best.stopGradient(), pass);
      return [spread(g, pass, chosen)];
    },
  };
  return apply(primitive, [x], undefined)[0];
}
