// What the kernels of a pass have in common: their form, and where a column's points lie.
import { fineBits, type Precision } from "./plan.ts";
import type { End, PassCall } from "./transform.ts";

export interface EndForm {
  readonly real: boolean;
  /** Whether the view has fewer points than the transform. */
  readonly short: boolean;
  readonly factors: boolean;
  readonly edges: boolean;
  readonly swaps: boolean;
}

/** Unlike other forms it holds a size, the points of a column: code for any number of them would be far slower. */
export interface PassForm {
  readonly dtype: Precision;
  readonly radices: readonly number[];
  readonly isLater: boolean;
  readonly source: EndForm;
  readonly target: EndForm;
}

export function formOf({ pass, length, source, target }: PassCall<unknown>): PassForm {
  const endForm = ({ view: { shape }, factors, middle, swaps = false }: End<unknown>): EndForm => ({
    real: shape[3] === 1,
    short: shape[1] < length,
    factors: factors !== undefined,
    edges: middle !== undefined,
    swaps,
  });
  const dtype = source.view.dtype as Precision;
  return {
    dtype,
    radices: pass.radices,
    isLater: pass.before > 1,
    source: endForm(source),
    target: endForm(target),
  };
}

export function formKey({ dtype, radices, isLater, source, target }: PassForm): string {
  const bits = ({ real, short, factors, edges, swaps }: EndForm): number =>
    +real + 2 * +short + 4 * +factors + 8 * +edges + 16 * +swaps;
  return `${dtype} ${radices} ${isLater} ${bits(source)} ${bits(target)}`;
}

/** A backend's 32-bit integers. */
interface Index<I> {
  add(other: I | number): I;
  sub(other: I): I;
  mul(other: I | number): I;
  div(other: I): I;
  shl(count: I): I;
  shr(count: I): I;
}

/** A column's first point at one end: its number in the transform, and its place from the view's start. */
export interface Start<I> {
  readonly point: I;
  readonly at: I;
}

export interface Columns<I> {
  /** From each point of a column to the next. */
  readonly steps: { readonly source: Start<I>; readonly target: Start<I>; readonly fine: I };
  /** `fine` and `coarse` are the places of the first point's twiddles. */
  locate(column: I): { source: Start<I>; target: Start<I>; fine: I; coarse: I };
}

/**
 * Places count whole numbers, real or complex. `keep` computes a value once.
 * Where each column is a whole row, the constant `one` spares the divisions.
 */
export function declareColumns<I extends Index<I>>(
  parameter: (get: (call: PassCall<unknown>) => number) => I,
  keep: (value: I) => I,
  points: number,
  one?: I,
): Columns<I> {
  const inner = one ?? parameter(({ source }) => source.view.shape[2]),
    before = one ?? parameter(({ pass }) => pass.before);
  const span = one ?? parameter(({ length }) => length / points),
    bits = parameter(({ pass }) => fineBits(pass));
  const fine = parameter(({ pass }) => 2 ** fineBits(pass));
  const [source, target] = (["source", "target"] as const).map((end) =>
    [0, 1, 2].map((axis) => parameter((call) => call[end].view.strides[axis] / call[end].view.shape[3]))
  );
  const divide = (a: I, b: I): I[] => {
    const quotient = keep(a.div(b));
    return [quotient, keep(a.sub(quotient.mul(b)))];
  };
  return {
    steps: {
      source: { point: span, at: keep(span.mul(source[1])) },
      target: { point: before, at: keep(before.mul(target[1])) },
      fine,
    },
    locate(column) {
      const [rest, within] = divide(column, inner),
        [outer, j] = divide(rest, span),
        [run, k] = divide(j, before);
      const start = (point: I, strides: readonly I[]): Start<I> => ({
        point,
        at: outer.mul(strides[0]).add(point.mul(strides[1])).add(within.mul(strides[2])),
      });
      return {
        source: start(j, source),
        target: start(keep(run.mul(before).mul(points).add(k)), target),
        fine: k.sub(k.shr(bits).shl(bits)).add(points),
        coarse: k.shr(bits).add(fine).add(1).mul(points),
      };
    },
  };
}
