// Scaled dot-product attention.
import { type DType, isFloat } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { checkLimits, type Shape, sizeOf } from "../dispatch/layout.ts";
import { keyLengthError, MAX_HEAD_WIDTH } from "../dispatch/plan_attention.ts";
import { apply } from "../ops/core/apply.ts";
import { checkFlag, checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { checkIntegerTensor } from "../ops/core/integer_tensor.ts";
import { joinDevice } from "../ops/core/join_device.ts";
import { commonBackend } from "../ops/core/operands.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { filled } from "../ops/create/filled.ts";
import { ATTENTION } from "../ops/network/attention.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkFinite, floatDTypeOf, layoutError } from "./arguments.ts";

/** Options of `attention`. */
export interface AttentionOptions {
  /** It broadcasts to `[..., heads, queries, keys]`. A bool one is true where a query attends; a float one is added. */
  readonly mask?: Tensor;
  /** Whether a query sees no later key. The last query sees the last key. */
  readonly causal?: boolean;
  /** What the scores are multiplied by: one over the root of the width by default. */
  readonly scale?: number;
  /** How many of the keys and values count, as in a cache that is partly filled. The rest are not read. */
  readonly keyLength?: number | Tensor;
}

function mismatch(cause: string, q: Shape, k: Shape, v: Shape): RangeError {
  return layoutError(
    cause,
    ["q", q, "[..., heads, queries, width]"],
    ["k", k, "[..., key heads, keys, width]"],
    ["v", v, "[..., key heads, keys, any width]"],
  );
}

/** The result's batch axes, which end in its heads, and how many of those share each head of the keys. */
function checkShapes(q: Shape, k: Shape, v: Shape): { batch: Shape; group: number } {
  if ([q, k, v].some(({ length }) => length < 2)) throw mismatch("each needs two axes", q, k, v);
  if (q.at(-1) !== k.at(-1)) throw mismatch("the widths of q and k differ", q, k, v);
  if (k.at(-2) !== v.at(-2)) throw mismatch("the lengths of k and v differ", q, k, v);
  if (q.at(-1) === 0 || Math.max(q.at(-1)!, v.at(-1)!) > MAX_HEAD_WIDTH) {
    throw mismatch(`a head must be from 1 to ${MAX_HEAD_WIDTH} wide`, q, k, v);
  }
  const met = (a = 1, b = 1): number => {
    if (a !== b && a !== 1 && b !== 1) throw mismatch(`lengths ${a} and ${b} do not broadcast`, q, k, v);
    return a === 1 ? b : a;
  };
  const heads = q.at(-3) ?? 1,
    keyHeads = met(k.at(-3), v.at(-3)),
    isGrouped = keyHeads > 1 && heads > keyHeads;
  if (isGrouped && heads % keyHeads !== 0) {
    throw mismatch(`${heads} heads do not share ${keyHeads} equally`, q, k, v);
  }
  const rank = Math.max(q.length, k.length, v.length) - 2;
  const batch = Array.from({ length: rank }, (_, axis) => {
    const [ofQ, ofK, ofV] = [q, k, v].map((shape) => shape.at(axis - rank - 2));
    return isGrouped && axis === rank - 1 ? heads : met(ofQ, met(ofK, ofV));
  });
  return { batch, group: isGrouped ? heads / keyHeads : 1 };
}

function checkMask(mask: unknown, scores: Shape): Tensor {
  if (!isTensor(mask) || mask.dtype !== "bool" && !isFloat(mask.dtype)) {
    throw typeError(`mask must be a bool or float tensor, not ${isTensor(mask) ? mask.dtype : show(mask)}`);
  }
  if (
    mask.shape.some((length, axis) => length !== 1 && length !== scores.at(axis - mask.ndim)) ||
    mask.ndim > scores.length
  ) {
    throw layoutError("the mask does not broadcast to the scores", ["mask", mask.shape, show(scores)]);
  }
  return mask;
}

function checkKeyLength(keyLength: unknown, keys: number): number | Tensor {
  if (isTensor(keyLength)) return checkIntegerTensor("keyLength", keyLength);
  const length = checkInteger("keyLength", keyLength);
  if (length < 0 || length > keys) throw keyLengthError(keys, length);
  return length;
}

function attend(q: Tensor, k: Tensor, v: Tensor, given: unknown): Tensor {
  const options = checkOptions(given, ["mask", "causal", "scale", "keyLength"]),
    dtype = floatDTypeOf({ q, k, v });
  const { batch, group } = checkShapes(q.shape, k.shape, v.shape),
    [queries, width] = q.shape.slice(-2),
    keys = k.shape.at(-2)!;
  const { scale = 1 / Math.sqrt(width), keyLength = keys } = options,
    length = checkKeyLength(keyLength, keys);
  const mask = options.mask === undefined ? undefined : checkMask(options.mask, [...batch, queries, keys]);
  const attributes = { scale: checkFinite("scale", scale), causal: checkFlag("causal", options.causal) };
  const backend = commonBackend([q, k, v, length, mask ?? 0]), shape = [...batch, queries, v.shape.at(-1)!];
  const read = isTensor(length) ? keys : length;
  checkLimits(shape);
  if (read === 0 || sizeOf(shape) === 0) return filled(shape, 0, { dtype, backend });

  return composite(() => {
    // Heads that share their keys get an axis of their own, along which the keys repeat.
    const axes = group > 1 ? [...batch.with(-1, batch.at(-1)! / group), group] : batch;
    const lined = (t: Tensor): Tensor => {
      const parted = group === 1 || t.ndim < 3
        ? t
        : t.shape.at(-3) === batch.at(-1)
        ? t.reshape(t.shape.toSpliced(-3, 1, ...axes.slice(-2)))
        : t.expandDims(-3);
      return parted.broadcastTo([...axes, ...t.shape.slice(-2)]);
    };
    // The kernels widen 16-bit floats as they load them.
    const cast = (t: Tensor): Tensor => dtype === "float64" && isFloat(t.dtype) ? t.astype(dtype) : t;
    const extras: { length?: Tensor; mask?: Tensor } = {};
    if (isTensor(length)) {
      const narrow = length.dtype === "int32" ? length : length.astype("float64").astype("int32");
      extras.length = joinDevice(backend, narrow).reshape([1, 1]);
    }
    if (mask) {
      const own = cast(joinDevice(backend, mask)),
        whole = own.broadcastTo([...own.shape.slice(0, -2), queries, keys]);
      extras.mask = whole.slice("...", { stop: read });
    }
    const inputs = [
      cast(q),
      ...[k, v].map((t) => cast(t.slice("...", { stop: read }, ":"))),
      ...Object.values(extras),
    ]
      .map(lined);
    const names = Object.keys(extras) as (keyof typeof extras)[];
    return apply(ATTENTION, inputs, { ...attributes, extras: names })[0].reshape(shape).astype(dtype);
  });
}

/**
 * For each query, the mean of the values under the softmax of its scores with the keys. Operands have shape
 * `[..., heads, length, width]`, and `k` and `v` may have fewer heads. The scores are never stored.
 *
 * ```ts
 * const x = tensor([[2], [4]]);
 * await nn.attention(zeros([2, 1]), x, x, { causal: true }).toArray(); // [[2], [3]]
 * ```
 */
export const attention: <D extends DType, X extends DType = DType>(
  q: FloatTensor<D, X>,
  k: Tensor<D>,
  v: Tensor<D>,
  options?: AttentionOptions,
) => Tensor<D> = defineOp<typeof attend>("nn.attention", attend) as typeof attention;
