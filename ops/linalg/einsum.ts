// Einstein summation, as diagonals, sums and matrix products.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { plannedComposite } from "../core/planned.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { DIAGONAL } from "../core/view_primitives.ts";
import { widenHalf } from "../reduce/widen.ts";
import type { Joined } from "../shape/joining.ts";
import type { AllWithin, CheckAll } from "../types/dtype_checks.ts";
import type { Asked } from "../types/signatures.ts";
import { cheapestPair } from "./einsum_order.ts";
import { type Labels, readSubscripts } from "./einsum_spec.ts";

interface Term {
  readonly t: Tensor;
  readonly labels: Labels;
}

/** A view in which each label occurs once. An axis of length 1 is dropped, which is all that broadcasting takes. */
function distinct(operand: Tensor, given: Labels): Term {
  let t = operand.squeeze();
  const labels = given.filter((_, axis) => operand.shape[axis] !== 1);
  for (let axis = labels.length - 1; axis > 0; axis--) {
    const first = labels.indexOf(labels[axis]);
    if (first === axis) continue;
    [t] = apply(DIAGONAL, [t], { axes: [first, axis] });
    labels.splice(axis, 1);
  }
  return { t, labels };
}

function summedTo({ t, labels }: Term, needed: Labels): Term {
  const axis = labels.flatMap((label, i) => needed.includes(label) ? [] : i);
  if (axis.length === 0) return { t, labels };
  const terms = widenHalf(t);
  return {
    t: terms.sum({ axis }).astype(terms.dtype),
    labels: labels.filter((label) => needed.includes(label)),
  };
}

function lengthsOf({ t, labels }: Term, group: Labels): number[] {
  return group.map((label) => t.shape[labels.indexOf(label)] ?? 1);
}

/** One axis for each group of labels. A label that the term lacks has length 1. */
function grouped(term: Term, groups: readonly Labels[]): Tensor {
  const axes = groups.flat().map((label) => term.labels.indexOf(label)).filter((axis) => axis >= 0);
  return term.t.transpose(axes).reshape(groups.map((group) => sizeOf(lengthsOf(term, group))));
}

const singly = (labels: Labels): Labels[] => labels.map((label) => [label]);

/** The product of two terms, summed over all labels but `kept`. Its axes follow that order where it costs nothing. */
function contract(a: Term, b: Term, kept: Labels): Term {
  const inner = a.labels.filter((label) => !kept.includes(label));
  if (inner.length === 0) return { t: grouped(a, singly(kept)).mul(grouped(b, singly(kept))), labels: kept };
  const batch = kept.filter((label) => a.labels.includes(label) && b.labels.includes(label));
  const [left, right] = b.labels.includes(kept.find((label) => !batch.includes(label)) ?? "")
    ? [b, a]
    : [a, b];
  const [rows, columns] = [left, right].map(({ labels }) =>
    labels.filter((label) => kept.includes(label) && !batch.includes(label))
  );
  const product = grouped(left, [...singly(batch), rows, inner])
    .matmul(grouped(right, [...singly(batch), inner, columns]));
  return {
    t: product.reshape([...lengthsOf(left, [...batch, ...rows]), ...lengthsOf(right, columns)]),
    labels: [...batch, ...rows, ...columns],
  };
}

const planned = plannedComposite();

/**
 * Sums products as the subscripts say, as NumPy's `einsum`: each letter names an axis, and those that the output
 * lacks are summed over. It multiplies the operands in a cheap order, with `matmul`.
 *
 * ```ts
 * await einsum("ij,j->i", tensor([[1, 2], [3, 4]]), tensor([1, 10])).toArray(); // [21, 43]
 * ```
 */
export const einsum: <
  const List extends readonly Tensor<AnyDType>[] = readonly Tensor[],
  Bounds extends readonly AnyDType[] = DType[],
  _ extends Asked = undefined,
>(
  this: CheckAll<Bounds>,
  spec: string,
  ...operands: List | AllWithin<Bounds>
) => Tensor<Joined<List, Bounds, _>> = defineOp<typeof einsum>(
  "einsum",
  (spec: string, ...given: readonly unknown[]) => {
    const { inputs, output, lengths } = readSubscripts(spec, given.map((t) => viewOf(t).shape));
    const operands = given as Tensor[], backend = commonBackend(operands), dtype = promoteOperands(operands);
    return planned(operands, spec, (...own) => {
      const cast = own.map((t) => joinDevice(backend, t).astype(dtype));
      let terms = cast.map((t, i) => distinct(cast.length > 2 ? widenHalf(t) : t, inputs[i]));
      terms = terms.map((term, i) =>
        summedTo(term, [...output, ...terms.toSpliced(i, 1).flatMap(({ labels }) => labels)])
      );
      while (terms.length > 1) {
        const { pair: [i, j], kept } = cheapestPair({
          inputs: terms.map(({ labels }) => labels),
          output,
          lengths,
        });
        const inOrder = kept.toSorted((a, b) => output.indexOf(a) - output.indexOf(b));
        terms = [...terms.filter((_, k) => k !== i && k !== j), contract(terms[i], terms[j], inOrder)];
      }
      return grouped(terms[0], singly(output)).astype(dtype);
    })[0];
  },
  { surplus: "variadic" },
);
