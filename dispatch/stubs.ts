// The built-in stubs that are not plain elementwise ops. Those are defined with their dtype rule in ops/.
import type { Cut, Layout } from "./layout.ts";
import { defineStub, type Kernel, type Stub } from "./registry.ts";

/** A reduction has one input. Its output has length 1 along `axes`, none of which is empty. */
export interface ReductionAttributes {
  /** In rising order. `argmin` and `argmax` get exactly one. */
  readonly axes: readonly number[];
}

/**
 * Each input is cast and broadcast to its place in the output, in order. The places cover the output. A backend
 * that fuses may get the output itself as its first input.
 */
export interface AssemblyAttributes {
  readonly places: readonly Layout[];
}

/**
 * The inputs are a source and integer indices, of the output's rank, which broadcast to it along all axes but
 * `axis`. Along that one, which is not empty, an element comes from its index, or from so far before the end.
 */
export interface GatherAttributes {
  readonly axis: number;
}

/** So many neighbours along an axis, which is at least that long, from a start that a tensor gives. */
export interface Span {
  readonly axis: number;
  readonly length: number;
}

/**
 * The inputs are a source and, for each span, a 0-d integer view: its start. The output is the window that they
 * select. In place of an empty output it is one unused element, so that the kernel still checks the starts.
 */
export interface SliceFromAttributes {
  /** By rising axis. */
  readonly spans: readonly Span[];
}

/**
 * The inputs are a target, a view or scalar of its dtype that broadcasts to the window, and the starts. The output
 * is the target with that window replaced, or one unused element as above. If the output's storage is the target's,
 * which no other input may then share, only the window is written, and nothing if a start is out of range.
 */
export interface WithFromAttributes extends SliceFromAttributes {
  /** They select the region of the target whose axes the spans name. */
  readonly cuts: readonly Cut[];
}

/** A stable sort of the one input along its last axis. NaN is the largest, and the two zeros are equal. */
export interface SortAttributes {
  readonly descending: boolean;
}

/** The inputs have one dtype: a vector in the order of `sort`, which is not empty, and the values to place. */
export interface SearchAttributes {
  /** Whether a value goes after the elements equal to it. */
  readonly right: boolean;
  /** A hint that the elements are about evenly spaced, so that a place can be guessed. It changes no result. */
  readonly even?: boolean;
}

/**
 * A scan's one input has the output's shape, and is cast to its dtype: that of `sum`, or int32 for `cumsum`. `cummax`
 * and `cummin` keep the dtype.
 */
export interface AxisAttributes {
  readonly axis: number;
}

/**
 * The inputs are a vector of integer indices, and terms of shape [outer, indices, inner] or, to count, none. The
 * output has shape [outer, length, inner] and 32 or 64 bits. Float totals start from -0, which changes no term.
 */
export interface SumByIndexAttributes {
  /** Whether a negative index counts from the end. */
  readonly wraps: boolean;
}

/**
 * The inputs are a target of the output's dtype and shape, [outer, length, inner], integer indices of shape
 * [outer or 1, count, inner or 1], and updates of that dtype and shape [outer, count, inner]. A negative index counts
 * from the end.
 */
export interface ScatterAttributes {
  /** With "set" the last of equal indices wins. "mul" gets only dtypes of 32 or 64 bits. */
  readonly combine: "set" | "mul" | "min" | "max";
}

/**
 * Fills a uint32 or uint64 output from Philox4x32-10's counters [0, 0, stream, 0], [1, 0, stream, 0] and so on.
 * The inputs are the key and, if there is one, a scalar: the largest value. With that an element takes twice its
 * width in bits, as a fraction of the range. The key is a uint64 scalar, or a 0-d integer view that wraps to that.
 * Or it is a uint64 vector: each key then fills one row of the output, which is a multiple of 64 bytes.
 */
export interface RandomAttributes {
  readonly stream: number;
}

/**
 * The inputs are weights of shape [...batch, filters, channels × taps] and images of shape [...batch, count, channels,
 * ...lengths], in the output's float dtype and not empty. The output has shape [...batch, filters, count, ...places].
 * Each list has an entry for each spatial axis.
 */
export interface ConvolveAttributes {
  /** The taps, which count in row-major order. */
  readonly window: readonly number[];
  readonly stride: readonly number[];
  readonly dilation: readonly number[];
}

/**
 * The inputs are q, k and v, of shape [...batch, rows, width] and not empty, then the extras. They are all float64, or
 * of narrower floats. The outputs, in float64 or float32, are the result and its norms: for each query its largest
 * score, and one over the total of its weights or 0.
 */
export interface AttentionAttributes {
  readonly scale: number;
  readonly causal: boolean;
  /** In this order: int32 counts of the keys, of shape [...batch, 1, 1], and a mask with the shape of the scores. */
  readonly extras: readonly ("length" | "mask")[];
}

/**
 * Before the extras come the result's cotangent, and the norms with a third column: the cotangent times the result,
 * summed along each row. A length is not checked again.
 */
export interface AttentionGradientAttributes extends AttentionAttributes {
  readonly by: "q" | "k" | "v";
}

/**
 * The stubs of `linalg`. A matrix is a float32 or float64 view of shape [...batch, rows, columns, parts], with one
 * part if it is real and two if complex. The inputs have the same batch axes, and no axis is empty. No kernel hangs on
 * NaN or infinity, and a matrix that is all NaN is no error, but its results may be anything.
 */
export interface LinalgAttributes {
  /** From a (n × n) and b (n × k) to x, by pivoted LU. A pivot that is exactly zero is a `singularError`. */
  solve: undefined;
  /** The same where one triangle of a stands for it. The other is not read. */
  solveTriangular: { readonly upper: boolean };
  /** The diagonal of U in a pivoted LU, [...batch, n, parts], its first entry negated if the permutation is odd. */
  pivots: undefined;
  /**
   * L, with zeros above its diagonal. It reads the lower triangle, and of the diagonal the real part. A pivot that is
   * zero or less is an `indefiniteError`.
   */
  cholesky: undefined;
  /**
   * From a (m × n), whose columns are scaled to about 1, to q (m × c) and r (c × n), where c is min(m, n) or m. By
   * Householder reflections, with LAPACK's signs.
   */
  qr: undefined;
  /**
   * It reads what `cholesky` does, scaled to about 1. The outputs are the rising eigenvalues, [...batch, n], and, if
   * there is a second, the vectors in its columns.
   */
  eigh: undefined;
  /** From a square matrix, scaled to about 1, to s, [...batch, n] and falling. With three outputs, then u and vh. */
  svd: undefined;
  /**
   * From any square matrix to its eigenvalues, [...batch, n, 2], and, if there is a second output, complex vectors of
   * length 1 in its columns. All are NaN if the matrix is not finite.
   */
  eig: undefined;
}

/**
 * A discrete Fourier transform along one axis, in float32 or float64. A complex operand has a further last axis, for
 * its two parts. Either operand has from 1 to `length` points: the input's others are zeros, and the output's are dropped.
 */
export interface FftAttributes {
  readonly axis: number;
  readonly length: number;
  /** Whether the exponent is positive. */
  readonly inverse: boolean;
  readonly scale: number;
  /** The operand that has only real parts, if any. */
  readonly real?: "input" | "output";
  /**
   * With a real output: whether the input is at most the first half of its points, and the rest are their conjugates.
   * A point that is its own mirror image counts as real.
   */
  readonly hermitian?: boolean;
}

/** Each stub's attributes. */
interface Attributes extends LinalgAttributes {
  /** Casts its one input to the output's dtype, broadcasting it. With equal dtypes it copies the bits. */
  astype: undefined;
  /** Fills an int32 output of one axis with 0, 1, 2 and so on. It has no input. */
  iota: undefined;
  assemble: AssemblyAttributes;
  /**
   * `assemble` for two new row-major views of one shape and dtype, whose elements it takes in turn, along a further
   * last axis. Unlike that, it is known to a plan without its attributes.
   */
  interleave: AssemblyAttributes;
  gather: GatherAttributes;
  sliceFrom: SliceFromAttributes;
  withFrom: WithFromAttributes;
  sum: ReductionAttributes;
  mean: ReductionAttributes;
  prod: ReductionAttributes;
  /** Of float32 or float64. Nothing overflows or underflows on the way. */
  rootSumOfSquares: ReductionAttributes;
  /**
   * Of float32 or float64: the power of two that takes the largest magnitude to between 2 and 4. A subnormal counts
   * as the least normal number, and infinity or NaN as the greatest.
   */
  unitScale: ReductionAttributes;
  min: ReductionAttributes;
  max: ReductionAttributes;
  argmin: ReductionAttributes;
  argmax: ReductionAttributes;
  cumsum: AxisAttributes;
  cumprod: AxisAttributes;
  cummax: AxisAttributes;
  cummin: AxisAttributes;
  /** The places at which a dense int32 vector, the `cumsum` of bools, rises. */
  findSteps: undefined;
  sumByIndex: SumByIndexAttributes;
  scatter: ScatterAttributes;
  randomWords: RandomAttributes;
  /** Two stacks of matrices in the output's dtype, whose batch axes broadcast. The inner axis is not empty. */
  matmul: undefined;
  convolve: ConvolveAttributes;
  fft: FftAttributes;
  attention: AttentionAttributes;
  attentionGradient: AttentionGradientAttributes;
  sort: SortAttributes;
  argsort: SortAttributes;
  /** Its outputs are the values and the indices of the first elements of each sorted row. */
  topk: SortAttributes;
  searchsorted: SearchAttributes;
}

export const stubs: { readonly [Name in keyof Attributes]: Stub<Attributes[Name]> } = {
  astype: defineStub("astype"),
  iota: defineStub("iota"),
  assemble: defineStub("assemble"),
  interleave: defineStub("interleave"),
  gather: defineStub("gather"),
  sliceFrom: defineStub("sliceFrom"),
  withFrom: defineStub("withFrom"),
  sum: defineStub("sum"),
  mean: defineStub("mean"),
  prod: defineStub("prod"),
  rootSumOfSquares: defineStub("rootSumOfSquares"),
  unitScale: defineStub("unitScale"),
  min: defineStub("min"),
  max: defineStub("max"),
  argmin: defineStub("argmin"),
  argmax: defineStub("argmax"),
  cumsum: defineStub("cumsum"),
  cumprod: defineStub("cumprod"),
  cummax: defineStub("cummax"),
  cummin: defineStub("cummin"),
  findSteps: defineStub("findSteps"),
  sumByIndex: defineStub("sumByIndex"),
  scatter: defineStub("scatter"),
  randomWords: defineStub("randomWords"),
  matmul: defineStub("matmul"),
  convolve: defineStub("convolve"),
  fft: defineStub("fft"),
  attention: defineStub("attention"),
  attentionGradient: defineStub("attentionGradient"),
  sort: defineStub("sort"),
  argsort: defineStub("argsort"),
  topk: defineStub("topk"),
  searchsorted: defineStub("searchsorted"),
  // The bare names stay free for the stubs of programs that bring their own.
  solve: defineStub("linalg.solve"),
  solveTriangular: defineStub("linalg.solveTriangular"),
  pivots: defineStub("linalg.pivots"),
  cholesky: defineStub("linalg.cholesky"),
  qr: defineStub("linalg.qr"),
  eigh: defineStub("linalg.eigh"),
  svd: defineStub("linalg.svd"),
  eig: defineStub("linalg.eig"),
};

/** A built-in backend's kernels for these stubs: a missing one fails the type check. */
export type Kernels<Memory> = { readonly [Name in keyof Attributes]: Kernel<Attributes[Name], Memory> };

export type LinalgKernels<Memory> = Pick<Kernels<Memory>, keyof LinalgAttributes>;
