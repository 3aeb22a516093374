// The layers of the benchmark's models in jax-js and TensorFlow.js, so that each model is written once for both.
import { sizeOf } from "../../dispatch/layout.ts";
import type { Shape } from "../../mod.ts";
import type { PeerFunctions } from "../rows.ts";

/** Images have their channels where the peer wants them, and heads lie as [batch, length, heads, width]. */
export interface Layers<T> {
  readonly functions: PeerFunctions<T>;
  /** So many entries of an axis. */
  part(t: T, axis: number, start: number, length: number): T;
  add(a: T, b: T | number): T;
  mul(a: T, b: T | number): T;
  /** `weight` is [in, out]. */
  linear(x: T, weight: T, bias?: T): T;
  /** Along the last axis, which it keeps. */
  mean(x: T): T;
  rsqrt(x: T): T;
  argmax(x: T): T;
  remainder(ids: T, count: number): T;
  gelu(x: T): T;
  take(table: T, ids: T): T;
  concat(parts: T[], axis: number): T;
  /** It is causal if there are as many queries as keys. */
  attention(q: T, k: T, v: T): T;
  /** From PyTorch's layouts. */
  images(x: T): T;
  filters(weight: T): T;
  /** It keeps the lengths. */
  convolve(x: T, filters: T, bias: T): T;
  pool(x: T): T;
  /** Each image as a row, channel by channel. */
  flatten(x: T): T;
  crossEntropy(logits: T, labels: T): T;
  floats(ids: T): T;
  valueAndGrad(loss: (params: T[]) => T, params: T[]): [T, T[]];
}

type Untyped = (...args: unknown[]) => unknown;

export function layerNorm<T>({ add, mul, mean, rsqrt }: Layers<T>, x: T, weight: T, bias: T): T {
  const centred = add(x, mul(mean(x), -1));
  return add(mul(mul(centred, rsqrt(add(mean(mul(centred, centred)), 1e-5))), weight), bias);
}

/** Consecutive parts of a vector. */
export function cut<T>({ part, functions }: Layers<T>, flat: T, shapes: readonly Shape[]): T[] {
  let stop = 0;
  return shapes.map((shape) => {
    const size = sizeOf(shape);
    return functions.reshape(part(flat, 0, (stop += size) - size, size), shape);
  });
}

/** Every use of an array consumes a reference, so each is given a new one. Under `jit` the spare ones hold no memory. */
export function jaxLayers<T extends { ref: T; shape: Shape; slice(...ranges: number[][]): T }>(
  given: PeerFunctions<T>,
  valueAndGrad: (loss: (params: T[]) => T) => (params: T[]) => [T, T[]],
): Layers<T> {
  const lent = (arg: unknown): unknown =>
    Array.isArray(arg) ? arg.map(lent) : (arg as T | undefined)?.ref ?? arg;
  const np = new Proxy(given, {
    get: (own, name: string): Untyped => (...args) => own[name](...args.map(lent)),
  });
  return {
    functions: np,
    part: (t, axis, start, length) => t.ref.slice(...Array<number[]>(axis).fill([]), [start, start + length]),
    add: np.add,
    mul: np.multiply,
    linear: (x, weight, bias) => bias ? np.add(np.matmul(x, weight), bias) : np.matmul(x, weight),
    mean: (x) => np.mean(x, -1, { keepdims: true }),
    rsqrt: (x) => np.reciprocal(np.sqrt(x)),
    argmax: (x) => np.argmax(x),
    remainder: np.remainder,
    gelu: (x) => np.gelu(x, { approximate: false }),
    take: (table, ids) => np.take(table, ids, 0),
    concat: np.concatenate,
    attention: (q, k, v) => np.dotProductAttention(q, k, v, { isCausal: q.shape[1] === k.shape[1] }),
    images: (x) => x,
    filters: (weight) => weight,
    convolve: (x, filters, bias) => np.add(np.conv(x, filters, [1, 1], "SAME"), np.reshape(bias, [-1, 1, 1])),
    pool(x) {
      const [count, channels, height, width] = x.shape;
      return np.max(np.reshape(x, [count, channels, height / 2, 2, width / 2, 2]), [3, 5]);
    },
    flatten: (x) => np.reshape(x, [x.shape[0], -1]),
    crossEntropy: (logits, labels) =>
      np.negative(np.mean(np.sum(np.multiply(np.logSoftmax(logits), np.oneHot(labels, logits.shape[1])), 1))),
    floats: (ids) => np.astype(ids, "float32"),
    valueAndGrad: (loss, params) => valueAndGrad(loss)(params.map(({ ref }) => ref)),
  };
}

export function tfjsLayers<T extends { shape: Shape }>(tf: PeerFunctions<T>): Layers<T> {
  const headsFirst = (t: T): T => tf.transpose(t, [0, 2, 1, 3]), masks = new Map<number, T>();
  function causalMask(length: number): T {
    if (!masks.has(length)) {
      const values = Float32Array.from(
        { length: length ** 2 },
        (_, i) => i % length > i / length ? -1e30 : 0,
      );
      masks.set(length, tf.keep(tf.tensor(values, [length, length])));
    }
    return masks.get(length)!;
  }
  return {
    functions: tf,
    part: (t, axis, start, length) =>
      tf.slice(t, t.shape.map(() => 0).with(axis, start), t.shape.with(axis, length)),
    add: tf.add,
    mul: tf.mul,
    linear: (x, weight, bias) => bias ? tf.add(tf.matMul(x, weight), bias) : tf.matMul(x, weight),
    mean: (x) => tf.mean(x, -1, true),
    rsqrt: tf.rsqrt,
    argmax: (x) => tf.argMax(x),
    remainder: (ids, count) => tf.mod(ids, tf.scalar(count, "int32")),
    gelu: (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1)),
    take: (table, ids) => tf.gather(table, ids),
    concat: tf.concat,
    attention(q, k, v) {
      const [, length, , width] = q.shape;
      const scores = tf.mul(tf.matMul(headsFirst(q), headsFirst(k), false, true), width ** -0.5);
      const weights = tf.softmax(length === k.shape[1] ? tf.add(scores, causalMask(length)) : scores);
      return headsFirst(tf.matMul(weights, headsFirst(v)));
    },
    images: (x) => tf.transpose(x, [0, 2, 3, 1]),
    filters: (weight) => tf.transpose(weight, [2, 3, 1, 0]),
    convolve: (x, filters, bias) => tf.add(tf.conv2d(x, filters, 1, "same"), bias),
    pool: (x) => tf.maxPool(x, 2, 2, "valid"),
    flatten: (x) => tf.reshape(tf.transpose(x, [0, 3, 1, 2]), [x.shape[0], -1]),
    crossEntropy: (logits, labels) =>
      tf.neg(
        tf.mean(
          tf.sum(tf.mul(tf.logSoftmax(logits), tf.cast(tf.oneHot(labels, logits.shape[1]), "float32")), 1),
        ),
      ),
    floats: (ids) => tf.cast(ids, "float32"),
    valueAndGrad(loss, params) {
      const both = tf.valueAndGrads((...own: T[]) => loss(own)) as unknown as (
        params: T[],
      ) => { value: T; grads: T[] };
      const { value, grads } = both(params);
      return [value, grads];
    },
  };
}
