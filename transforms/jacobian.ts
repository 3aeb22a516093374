import { asOp } from "../dispatch/context.ts";
import { isFloat } from "../dispatch/dtype.ts";
import { typeError } from "../dispatch/errors.ts";
import { sizeOf } from "../dispatch/layout.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { withTemporaries } from "../ops/core/ownership.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { diagonals } from "../ops/create/grids.ts";
import type { Gradient } from "./grad.ts";
import { overBatch } from "./batch/batch.ts";
import { checkHasTensors, ForwardPass, type Kind } from "./gradient/forward_pass.ts";
import type { Replaced } from "./tree.ts";
import { checkFunction, type UserFunction } from "./user_function.ts";
import { rebuilt } from "./walk.ts";

/** With so many more results than arguments, going forward repays its second pass. */
const TALL = 4;

function totalSize(kinds: readonly Kind[]): number {
  return kinds.reduce((sum, { shape }) => sum + sizeOf(shape), 0);
}

/** For each output of a pass and each input, the gradients of the output's elements, along a first axis. */
function rowsOf(pass: ForwardPass): Tensor[][] {
  return pass.outputs.map(({ backend, dtype, shape }, own) => {
    const size = sizeOf(shape);
    const basis = diagonals(backend, size, size).eq(0).astype(dtype).reshape([size, ...shape]);
    const pull = ([seed]: Tensor[]): Tensor[] =>
      pass.pull(pass.outputs.map((_, i) => i === own ? seed : undefined));
    return overBatch(size, [basis], [true], pull) as Tensor[];
  });
}

/** The same blocks, found one argument's element at a time. */
function rowsByColumns(pass: ForwardPass): Tensor[][] {
  const transposed = pass.transposed();
  try {
    const columns = rowsOf(transposed);
    return pass.outputs.map((_, i) => columns.map((blocks) => blocks[i].moveaxis(0, -1)));
  } finally {
    transposed.dispose();
  }
}

function jacobianOf(fn: UserFunction): UserFunction {
  return (...args) =>
    withTemporaries(() => {
      checkHasTensors(args, 0);
      const pass = new ForwardPass(fn, args, [0]), { inputs, outputs } = pass;
      try {
        const odd = outputs.find(({ dtype }) => !isFloat(dtype));
        if (odd || outputs.length === 0) {
          throw typeError(`the function's result must be float tensors${odd ? `, not ${odd.dtype}` : ""}`);
        }
        // A user's rule need not be linear, nor have a gradient of its own.
        const isTall = totalSize(outputs) > TALL * totalSize(inputs) && !pass.tape.hasCustomRule;
        const blocks = (isTall ? rowsByColumns : rowsOf)(pass).map((row, i) =>
          row.map((block, k) =>
            block.astype(inputs[k].dtype).reshape([...outputs[i].shape, ...inputs[k].shape])
          )
        );
        return rebuilt(pass.result, blocks.map((row) => rebuilt(args[0], row)));
      } finally {
        pass.dispose();
      }
    });
}

/**
 * The function that gives the derivative of each element of `fn`'s result by each element of its first argument.
 * The result's axes come first, and its structure is the outer one.
 *
 * ```ts
 * await jacobian((x) => x.cumprod())(tensor([2, 3])).toArray(); // [[1, 0], [3, 2]]
 * ```
 */
export const jacobian: <Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
) => (...args: Args) => Replaced<Result, Gradient<Args, 0>> = defineOp<(fn: unknown) => unknown>(
  "jacobian",
  (fn) => asOp("jacobian", jacobianOf(checkFunction(fn))),
) as typeof jacobian;

/**
 * The function that gives the second derivatives of `fn` by its first argument: the Jacobian of its Jacobian.
 *
 * ```ts
 * await hessian((x) => x.prod())(tensor([2, 3])).toArray(); // [[0, 1], [1, 0]]
 * ```
 */
export const hessian: <Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
) => (...args: Args) => Replaced<Result, Replaced<Args[0], Gradient<Args, 0>>> = defineOp<
  (fn: unknown) => unknown
>(
  "hessian",
  (fn) => asOp("hessian", jacobianOf(asOp("hessian", jacobianOf(checkFunction(fn))))),
) as typeof hessian;
