import { asOp } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkCount, checkOptions } from "../ops/core/arguments.ts";
import { defineOp, named } from "../ops/core/define_op.ts";
import { hasFloor } from "../ops/core/levels.ts";
import { findTensors } from "../ops/core/ownership.ts";
import { freeAs, type Tensor } from "../ops/core/tensor.ts";
import { Listing } from "./compile/listing.ts";
import { Program } from "./compile/program.ts";
import { Recent } from "./compile/recent.ts";
import { describePlace, firstDifference, signatureOf } from "./compile/signature.ts";
import type { FusedAs, FuseOptions } from "./fuse.ts";
import { checkFusing, type Fusing, planOf, runFused } from "./fusing.ts";
import { withOwnHandles } from "./own_handles.ts";
import { callUser, checkFunction, type UserFunction } from "./user_function.ts";

/** Options of `compile`. */
export interface CompileOptions extends FuseOptions {
  /** The numbers of the arguments that each call disposes. Their memory is used again, by `with` in place. */
  readonly donate?: number | readonly number[];
}

/** What a compiled function has besides `explain`. */
export interface Compiled extends Disposable {
  /** Frees the tensors that it closes over, and its plans. */
  dispose(): void;
}

const MAX_SIGNATURES = 32;
/** The user is told after so many calls in a row that each ran the function, or once a signature is dropped. */
const MAX_MISSES = 16;

class Programs {
  readonly #recent = new Recent<Program>(MAX_SIGNATURES);
  #misses = 0;
  #hasWarned = false;
  #isDisposed = false;

  constructor(readonly fn: UserFunction, readonly fusing: Fusing) {}

  /** Inside another function that is being compiled there may be none: this one might close over its tensors. */
  find(args: readonly unknown[]): { program: Program | undefined; tensors: Tensor[] } {
    if (this.#isDisposed) throw typeError("the compiled function has been disposed");
    const { signature, tensors } = signatureOf(args), previous = this.#recent.entries[0]?.key;
    const program = this.#recent.find(signature);
    if (program?.isUsable || hasFloor()) return this.#misses = 0, { program, tensors };
    const isFull = this.#recent.entries.length === MAX_SIGNATURES;
    const made = this.#recent.add(signature, new Program(new Listing(this.fn, args), this.fusing));
    if ((++this.#misses >= MAX_MISSES || isFull) && !this.#hasWarned) {
      this.#hasWarned = true;
      console.warn(
        `Tenon keeps compiling ${this.fn.name || "a function"} anew, because ` +
          `${describePlace(args, firstDifference(signature, previous))} changes from call to call. ` +
          "Pass a number that changes as a 0-d tensor, and pad shapes to a few sizes.",
      );
    }
    return { program: made, tensors };
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#recent.dispose();
  }
}

function createCompiled(given: unknown, options: unknown): unknown {
  const fn = checkFunction(given),
    { donate = [], ...rest } = checkOptions(options, ["donate", "half", "math"]);
  const donated = Array.from(
    Array.isArray(donate) ? donate : [donate],
    (number) => checkCount("donate", number),
  );
  const fusing = checkFusing(rest), programs = new Programs(fn, fusing);

  const call = asOp("compile", (...args: unknown[]) => {
    if (donated.some((number) => number >= args.length)) {
      throw rangeError(`donate is ${show(donated)}, but the call has ${args.length} arguments`);
    }
    const { program, tensors } = programs.find(args);
    const giveUp = (): void =>
      findTensors(donated.map((number) => args[number])).forEach((t) => freeAs(t, "donation"));
    if (program) return program.listing.resultOf(program.run(tensors, giveUp));
    const result = runFused(fusing, () => withOwnHandles(callUser(fn, args)));
    giveUp();
    return result;
  });
  const explain = asOp("explain", (...args: unknown[]) => {
    const { program, tensors } = programs.find(args);
    return planOf(fusing, () => program!.listing.applyTo(tensors));
  });
  const dispose = (): void => programs.dispose();
  const compiled = Object.defineProperty(named(fn.name, call), "length", { value: fn.length });
  return Object.assign(compiled, { explain, dispose, [Symbol.dispose]: dispose });
}

/**
 * The same as `fuse`, but `fn` runs only once for each signature: the arguments' structure, their tensors' dtypes,
 * shapes and devices, and the value of all else. Later calls replay its kernels. So pass what changes as a tensor.
 * The tensors that `fn` closes over are those of that run, and are held until the function is disposed.
 *
 * ```ts
 * using step = compile((x, rate) => x.sub(x.mul(rate)), { donate: [0] });
 * await step(step(tensor([8, 4]), tensor(0.5)), tensor(0.25)).toArray(); // [3, 1.5]
 * ```
 */
export const compile: <
  Args extends unknown[] = Tensor[],
  Result = unknown,
  F extends CallableFunction = never,
>(
  fn: F | ((...args: Args) => Result),
  options?: CompileOptions,
) => FusedAs<F, Args, Result> & Compiled = defineOp<typeof createCompiled>(
  "compile",
  createCompiled,
) as typeof compile;
