// Remembers how programs were launched. On small tensors, planning takes longer than the work.
import type { DType } from "../../../dispatch/dtype.ts";
import { type Layout, sameShape } from "../../../dispatch/layout.ts";
import type { Program, Term } from "../../../compiler/program.ts";

export interface TypedLayout extends Layout {
  readonly dtype: DType;
}

/** The layouts are those of the outputs, then of the inputs. A program without reductions has no `axes`. */
type Planner<Plan> = (
  program: Program,
  results: readonly Term[],
  layouts: readonly TypedLayout[],
  axes: readonly number[],
) => Plan;

const MAX_PROGRAMS = 1024, PLANS_PER_PROGRAM = 8;

function sameLayout(a: Layout, b: Layout): boolean {
  return sameShape(a.shape, b.shape) && sameShape(a.strides, b.strides);
}

/** Gives `plan` a memory. It gets bare layouts, so that what it returns keeps no tensor alive and suits any offsets. */
export function remembered<Plan>(plan: Planner<Plan>): Planner<Plan> {
  const known = new Map<string, { args: Parameters<Planner<Plan>>; plan: Plan }[]>();
  return (program, results, views, axes) => {
    let entries = known.get(program.key);
    if (!entries) {
      if (known.size >= MAX_PROGRAMS) known.clear();
      known.set(program.key, entries = []);
    }
    for (const { args, plan } of entries) {
      const isSame = views.length === args[2].length &&
        views.every((view, i) => sameLayout(view, args[2][i]));
      if (isSame && results.every(({ step }, i) => step === args[1][i].step) && sameShape(axes, args[3])) {
        return plan;
      }
    }
    const layouts = views.map(({ dtype, shape, strides }) => ({ dtype, shape, strides, offset: 0 }));
    entries.unshift({ args: [program, results, layouts, axes], plan: plan(program, results, layouts, axes) });
    entries.splice(PLANS_PER_PROGRAM);
    return entries[0].plan;
  };
}
