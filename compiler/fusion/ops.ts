// Which nodes can join a kernel, and what each adds to its program.
import { isFloat } from "../../dispatch/dtype.ts";
import type { GraphNode } from "../../dispatch/graph/graph.ts";
import type { ReductionAttributes } from "../../dispatch/stubs.ts";
import type { Argument, Program, Rule, Term } from "../program.ts";
import type { Domain } from "../../backends/webgpu/kernels/reduce/plan.ts";
import * as reducers from "../reducers.ts";
import type { Reducer } from "../reducers.ts";
import * as rules from "../rules/mod.ts";
import { RELAXED_RULES } from "../rules/relaxed.ts";

const RULES = new Map<string, Rule>(Object.entries(rules));
const REDUCERS = new Map<string, Reducer>(Object.entries(reducers));

export function isFusible({ stub: { name }, outputs, foreign }: GraphNode): boolean {
  // A float product's bits depend on its order, and so on the layout that it reads.
  if (foreign || (name === "prod" && isFloat(outputs[0].dtype))) return false;
  return RULES.has(name) || REDUCERS.has(name);
}

/** What a reduction goes over. Other nodes give undefined. */
export function domainOf({ stub, inputs: [input], attributes }: GraphNode): Domain | undefined {
  if (!REDUCERS.has(stub.name) || input.kind !== "view") return undefined;
  return { shape: input.shape, axes: (attributes as ReductionAttributes).axes };
}

/** `args` stand for the node's inputs. */
export function addToProgram(
  program: Program,
  { stub, outputs: [{ dtype }], arithmetic = "exact" }: GraphNode,
  args: readonly Argument[],
): Term {
  const rule = (dtype === "float32" ? RELAXED_RULES[arithmetic].get(stub.name) : undefined) ??
    RULES.get(stub.name);
  return rule ? rule(program, args, dtype) : program.reduce(REDUCERS.get(stub.name)!, args[0] as Term, dtype);
}
