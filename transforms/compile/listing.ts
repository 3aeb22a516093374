// What one run of a function did, as a list of primitives that can be applied to other tensors.
import { runAs, withArithmetic } from "../../dispatch/context.ts";
import { record, recordingApart, recordOnly } from "../../dispatch/graph/recording.ts";
import { findKernel, PURE_KERNELS } from "../../dispatch/registry.ts";
import { apply } from "../../ops/core/apply.ts";
import { withFloor } from "../../ops/core/levels.ts";
import { alias } from "../../ops/core/ownership.ts";
import { placeholderLike } from "../../ops/core/placeholders.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { callUser, runWithin, type UserFunction } from "../user_function.ts";
import { mapTensors, rebuilt } from "../walk.ts";
import { Capture, type Line } from "./capture.ts";

function applyLine(line: Line, values: Tensor[]): void {
  const { primitive, attributes, first, op, arithmetic, repeats } = line;
  const inputs = line.inputs.map((input) => typeof input === "number" ? values[input] : input);
  const run = (): Tensor[] => runAs(op, () => apply(primitive, inputs, attributes));
  const asMarked = arithmetic === "exact" ? run : () => withArithmetic(arithmetic, run);
  (repeats ? recordingApart(asMarked) : asMarked()).forEach((t, i) => values[first + i] = t);
}

export class Listing {
  readonly #lines: readonly Line[];
  readonly #constants: ReadonlyMap<number, Tensor>;
  readonly #results: number[] = [];
  /** The function's result. Only its structure counts, and its leaves that are no tensors. */
  #model: unknown;

  /** Runs `fn` on tensors like those of `args`. Nothing is computed. */
  constructor(fn: UserFunction, args: readonly unknown[]) {
    const capture = new Capture();
    this.#lines = capture.lines;
    this.#constants = capture.constants;
    const body = (): void => {
      const placeholders = mapTensors([args], ([t]) => capture.enter(placeholderLike(viewOf(t))));
      const result = withFloor(capture, () => callUser(fn, placeholders as unknown[]));
      this.#model = mapTensors([result], ([t]) => (this.#results.push(capture.numberOf(t)), t));
    };
    try {
      recordOnly(() => withArithmetic("exact", () => runWithin([capture], body))).release();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Whether it calls a user's kernel that may have effects. */
  get isForeign(): boolean {
    return this.#lines.some(({ primitive, attributes }) =>
      primitive.kind === "kernel" && primitive.foreign &&
      !PURE_KERNELS.has(findKernel(primitive.stub, primitive.backend!(attributes).device)!)
    );
  }

  /** Whether it closes over a tensor that a fused function has yet to compute, or failed to. */
  get lacksValues(): boolean {
    return this.#constants.values().some((t) => viewOf(t).storage.pending);
  }

  /** The tensors of the result, from those of the arguments. The caller's scope gets all that it makes. */
  applyTo(tensors: readonly Tensor[]): Tensor[] {
    const values = [...tensors], lines = this.#lines;
    for (const [number, t] of this.#constants) values[number] = t;
    for (let at = 0; at < lines.length;) {
      const { wide } = lines[at];
      record(() => {
        while (lines[at]?.wide === wide) applyLine(lines[at++], values);
      }, { wideHalves: wide > 0 });
    }
    return this.#results.map((number) => alias(values[number]));
  }

  /** A result in the function's structure. */
  resultOf(tensors: readonly Tensor[]): unknown {
    return rebuilt(this.#model, tensors);
  }

  dispose(): void {
    for (const t of this.#constants.values()) t.dispose();
  }
}
