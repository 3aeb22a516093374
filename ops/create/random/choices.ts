// Choices with given chances.
import { isFloat, workingDType } from "../../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../../dispatch/errors.ts";
import { broadcastShapes, sameShape, type Shape } from "../../../dispatch/layout.ts";
import { checkOptions } from "../../core/arguments.ts";
import { composite } from "../../core/composite.ts";
import { isTensor, type Tensor, viewOf } from "../../core/tensor.ts";
import type { BernoulliOptions, RandomOptions, Seed } from "./options.ts";
import { checkSource, draw, type Source, type Stream } from "./source.ts";

/** In (0, 1), as float32. Rare events come from the smallest fractions, so those keep all their bits. */
function fineFractions(source: Source, stream: Stream): Tensor {
  return draw(source, stream, "uint64").astype("float32").add(0.5).mul(2 ** -64).minimum(1 - 2 ** -24);
}

function checkChance(p: unknown, shape: Shape): number | Tensor {
  if (isTensor(p)) {
    if (!isFloat(p.dtype)) throw typeError(`p must have a float dtype, not ${p.dtype}`);
    if (sameShape(broadcastShapes(p.shape, shape), shape)) return p;
    throw rangeError(`p of shape ${show(p.shape)} does not broadcast to ${show(shape)}`);
  }
  if (typeof p !== "number") throw typeError(`p must be a number or a tensor, not ${show(p)}`);
  if (!(p >= 0 && p <= 1)) throw rangeError(`p must be from 0 to 1, not ${p}`);
  return p;
}

export function bernoulli(shape: Shape, options: BernoulliOptions): Tensor {
  const given = checkOptions(options, ["seed", "p", "device"]), { p: chance = 0.5 } = given;
  const source = checkSource(shape, given, chance), p = checkChance(chance, source.shape);
  return composite(() =>
    fineFractions(source, "bernoulli").lt(isTensor(p) ? p.astype("float32") : Math.fround(p))
  );
}

export function categorical(logits: Tensor, options: Pick<RandomOptions<Seed>, "seed">): Tensor {
  const { dtype, shape } = viewOf(logits),
    source = checkSource(shape, checkOptions(options, ["seed"]), logits);
  if (!isFloat(dtype)) throw typeError(`the logits must have a float dtype, not ${dtype}`);
  if (!shape.at(-1)) throw rangeError(`logits of shape ${show(shape)} have no class to draw`);
  return composite(() => {
    const own = logits.stopGradient().astype(workingDType(dtype));
    // Large logits would round the noise away. The comparison spares infinity less infinity.
    const top = own.max({ axis: -1, keepdims: true }), gaps = own.eq(top).where(0, own.sub(top));
    // Each class waits for an exponential time, at a rate of exp(logit), and the first to arrive wins.
    const waits = fineFractions(source, "categorical").neg().log1p().neg();
    return gaps.astype("float32").sub(waits.log()).argmax({ axis: -1 });
  });
}
