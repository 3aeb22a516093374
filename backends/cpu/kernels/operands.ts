// The parameters through which a kernel walks its operands.
import { type DType, DTYPES } from "../../../dispatch/dtype.ts";
import type { Iteration } from "../../../dispatch/plan.ts";
import type { Step, Term } from "../../../compiler/program.ts";
import { times } from "../vector/vector.ts";
import type { Expression } from "../wasm/expression.ts";
import type { CpuView, KernelBuilder } from "./define.ts";

/** Each view supplies the first element of the walk with its number. */
export interface Walked {
  readonly iteration: Iteration;
  readonly views: readonly CpuView[];
}

export interface Port {
  readonly dtype: DType;
  readonly address: Expression;
  /** In bytes. */
  readonly strides: readonly Expression[];
}

/** The lengths of the iteration's last `rank` axes. Those that it lacks have length 1. */
export function declareShape<Args extends Walked>(k: KernelBuilder<Args>, rank: number): Expression[] {
  return times(rank, (axis) => k.int(({ iteration }) => iteration.shape.at(axis - rank) ?? 1));
}

/** Of a program's outputs, then of its inputs. */
export function operandDTypes(steps: readonly Step[], results: readonly Term[]): DType[] {
  return [...results, ...steps.filter(({ kind }) => kind === "input")].map(({ dtype }) => dtype);
}

export function declarePorts<Args extends Walked>(
  k: KernelBuilder<Args>,
  rank: number,
  dtypes: readonly DType[],
): Port[] {
  return dtypes.map((dtype, i) => {
    const { bytes } = DTYPES[dtype];
    return {
      dtype,
      address: k.address(({ views }) => views[i]),
      strides: times(
        rank,
        (axis) => k.int(({ iteration }) => (iteration.walks[i].strides.at(axis - rank) ?? 0) * bytes),
      ),
    };
  });
}
