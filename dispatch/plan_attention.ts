// Names the operands of the attention stubs, and merges their batch axes.
import { rangeError } from "./errors.ts";
import type { Shape } from "./layout.ts";
import { mergeAxes } from "./plan.ts";
import type { AttentionAttributes, AttentionGradientAttributes } from "./stubs.ts";
import { type Operand, type View, viewOver } from "./view.ts";

/** The widest head. A kernel keeps whole rows in a thread's own memory. */
export const MAX_HEAD_WIDTH = 1024;

/** The result, or the gradient by one of the three inputs. */
export type Role = "result" | AttentionGradientAttributes["by"];

export type OperandName = "q" | "k" | "v" | "g" | "norms" | "length" | "mask" | "output";

/** Every view has the same batch axes, of which there is at least one, and two more axes. */
export interface AttentionPlan<Memory> {
  readonly role: Role;
  readonly batch: Shape;
  readonly views:
    & { readonly [Name in OperandName]?: View<Memory> }
    & Record<"q" | "k" | "v" | "norms" | "output", View<Memory>>;
  readonly scale: number;
  readonly causal: boolean;
}

/**
 * Each role goes over blocks of `other` rows for a block of its `own`. Scores are products of the two, and their
 * slopes products of the `second` pair. The output adds up rows of `summed`.
 */
export const ROLES: Readonly<
  Record<
    Role,
    {
      own: "q" | "k";
      other: "q" | "k";
      second?: readonly ["g" | "v", "g" | "v"];
      summed: "q" | "k" | "v" | "g";
    }
  >
> = {
  result: { own: "q", other: "k", summed: "v" },
  q: { own: "q", other: "k", second: ["g", "v"], summed: "k" },
  k: { own: "k", other: "q", second: ["v", "g"], summed: "q" },
  v: { own: "k", other: "q", summed: "g" },
};

export function planAttention<Memory>(
  inputs: readonly Operand<Memory>[],
  outputs: readonly View<Memory>[],
  attributes: AttentionAttributes | AttentionGradientAttributes,
): AttentionPlan<Memory> {
  const { scale, causal, extras } = attributes, role = "by" in attributes ? attributes.by : "result";
  const names = role === "result"
    ? ["q", "k", "v", ...extras, "output", "norms"]
    : ["q", "k", "v", "g", "norms", ...extras, "output"];
  const given = [...inputs as View<Memory>[], ...outputs], outer = outputs[0].shape.slice(0, -2);
  const { shape: batch, walks } = mergeAxes(
    outer,
    [...outer.keys()],
    given.map((view) => ({ ...view, shape: outer })),
  );
  const views = given.map(({ storage, dtype, shape, strides, offset }, i) => [
    names[i],
    viewOver(storage, dtype, {
      shape: [...batch, ...shape.slice(-2)],
      strides: [...walks[i].strides, ...strides.slice(-2)],
      offset,
    }),
  ]);
  return { role, batch, views: Object.fromEntries(views), scale, causal };
}

/** A GPU cannot tell the value. */
export function keyLengthError(keys: number, length?: number): RangeError {
  return rangeError(
    `keyLength${length === undefined ? "" : ` ${length}`} is out of range: there are ${keys} keys`,
  );
}
