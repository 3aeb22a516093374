// Which nodes can join a kernel, and what each adds to its program.
import { isFloat } from "../../dispatch/dtype.ts";
import type { OutlineNode } from "../../dispatch/graph/outline.ts";
import type { Argument, Program, Term } from "../program.ts";
import { RELAXED_RULES } from "../rules/relaxed.ts";
import type { Domain, Target } from "../target.ts";

export function isFusible({ stub, outputs, axes }: OutlineNode, { rules, reducers }: Target): boolean {
  // A float product's bits depend on its order, and so on the layout that it reads.
  if (stub === undefined || (stub === "prod" && isFloat(outputs[0].dtype))) return false;
  return stub in (axes ? reducers : rules);
}

/** Whether the node joins the parts of complex numbers. It can end a kernel, which then stores each in its places. */
export function isPairing({ stub }: OutlineNode): boolean {
  return stub === "interleave";
}

/** What a reduction goes over. Other nodes give undefined. */
export function domainOf({ inputs: [input], axes }: OutlineNode): Domain | undefined {
  return axes && input.kind === "view" ? { shape: input.shape, axes } : undefined;
}

/** `args` stand for the inputs of the node, which is fusible. */
export function addToProgram(
  program: Program,
  { stub, outputs: [{ dtype }], axes, arithmetic }: OutlineNode,
  args: readonly Argument[],
  { rules, reducers, guards }: Target,
): Term {
  const own = arithmetic === "guarding" ? guards : undefined;
  if (axes) return program.reduce(stub === "mean" && own?.mean || reducers[stub!], args[0] as Term, dtype);
  const relaxed = stub === "mul" && own?.mul || RELAXED_RULES[arithmetic].get(stub!);
  return (dtype === "float32" && relaxed || rules[stub!])(program, args, dtype);
}
