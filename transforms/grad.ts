import { asOp } from "../dispatch/context.ts";
import { type AnyDType, type DType, isFloat } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkCount, checkFlag, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { withTemporaries } from "../ops/core/ownership.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { filled } from "../ops/create/filled.ts";
import type { Bounded } from "../ops/types/dtype_checks.ts";
import { checkHasTensors, ForwardPass } from "./gradient/forward_pass.ts";
import { checkFunction } from "./user_function.ts";
import { rebuilt } from "./walk.ts";

/** Options of `grad` and `valueAndGrad`. */
export interface GradOptions<Numbers = number | readonly number[]> {
  /** The argument to differentiate by, 0 by default. A list gives a list of gradients. */
  readonly argnums?: Numbers;
  /** Whether the function returns `[value, aux]`, of which only the value is differentiated. */
  readonly hasAux?: boolean;
}

/**
 * In `compile(grad(sum))` the checker takes the op for one of any dtype. Only real arguments have a gradient.
 * @internal
 */
export type RealIfAny<Arg> = (Tensor<AnyDType> & Bounded<DType>)[] extends Arg[] ? Tensor : unknown;

/** @internal */
export type Gradient<Args extends unknown[], Numbers> = Numbers extends number
  ? Args[Numbers] & RealIfAny<Args[Numbers]>
  : { -readonly [I in keyof Numbers]: Args[Numbers[I] & number] };

/** @internal */
export type WithAux<G, Result> = Result extends readonly [unknown, infer Aux] ? [gradient: G, aux: Aux] : G;

/**
 * A complex one is refused only at run time: an op such as `sum` would else not pass for the function.
 * @internal
 */
export type Loss = Tensor<AnyDType> | readonly [Tensor<AnyDType>, unknown];

/** @internal */
export type Argnums = number | readonly number[];

function checkLoss(returned: unknown, hasAux: boolean): void {
  if (hasAux && !(Array.isArray(returned) && returned.length === 2)) {
    throw typeError(`with hasAux the function must return [value, aux], not ${show(returned)}`);
  }
  const loss = hasAux ? (returned as unknown[])[0] : returned;
  if (!isTensor(loss)) {
    const hint = Array.isArray(returned) && !hasAux ? "; for [value, aux], set hasAux" : "";
    throw typeError(`the function must return a 0-d float tensor, not ${show(loss)}${hint}`);
  }
  if (!isFloat(loss.dtype)) throw typeError(`the function's result must be a float, not ${loss.dtype}`);
  if (loss.ndim > 0) {
    throw rangeError(
      `the function's result must be 0-d, not of shape ${show(loss.shape)}; sum it, or use jacobian`,
    );
  }
}

/** `finish` picks what the caller gets. The rest is freed. */
function differentiate(
  name: string,
  given: unknown,
  options: unknown,
  finish: (returned: unknown, gradient: unknown, hasAux: boolean) => unknown,
): (...args: unknown[]) => unknown {
  const fn = checkFunction(given), { argnums = 0, ...rest } = checkOptions(options, ["argnums", "hasAux"]);
  const hasAux = checkFlag("hasAux", rest.hasAux);
  const wanted = Array.from(Array.isArray(argnums) ? argnums : [argnums], (n) => checkCount("argnums", n));
  if (new Set(wanted).size < wanted.length) {
    throw rangeError(`argnums ${show(wanted)} name an argument twice`);
  }
  return asOp(name, (...args) =>
    withTemporaries(() => {
      for (const number of wanted) checkHasTensors(args, number);
      const pass = new ForwardPass(fn, args, wanted);
      try {
        checkLoss(pass.result, hasAux);
        const flat = pass.pull([filled([], 1, pass.outputs[0])], { consumes: true });
        const gradients = rebuilt(wanted.map((number) => args[number]), flat) as unknown[];
        return finish(pass.result, Array.isArray(argnums) ? gradients : gradients[0], hasAux);
      } finally {
        pass.dispose();
      }
    }));
}

/**
 * The function that gives the gradient of `fn`'s 0-d float result by its first argument, in that argument's
 * structure, shapes and dtypes. With `hasAux` it gives `[gradient, aux]`. Parameters without a type are taken to be tensors.
 *
 * ```ts
 * await grad((x) => x.square().sum())(tensor([1, 3])).toArray(); // [2, 6]
 * ```
 */
export const grad: <
  Args extends unknown[] = Tensor[],
  Result extends Loss = Tensor,
  const Numbers extends Argnums = 0,
>(
  fn: (...args: Args) => Result,
  options?: GradOptions<Numbers>,
) => (...args: Args) => WithAux<Gradient<Args, NoInfer<Numbers>>, NoInfer<Result>> = defineOp<
  (fn: unknown, options: unknown) => unknown
>(
  "grad",
  (fn, options) =>
    differentiate(
      "grad",
      fn,
      options,
      (returned, gradient, hasAux) => hasAux ? [gradient, (returned as unknown[])[1]] : gradient,
    ),
) as typeof grad;

/**
 * The same as `grad`, but the function gives `[what fn returns, gradient]`.
 *
 * ```ts
 * const [value, gradient] = valueAndGrad((x) => x.square().sum())(tensor([1, 3]));
 * [await value.item(), await gradient.toArray()]; // [10, [2, 6]]
 * ```
 */
export const valueAndGrad: <
  Args extends unknown[] = Tensor[],
  Result extends Loss = Tensor,
  const Numbers extends Argnums = 0,
>(
  fn: (...args: Args) => Result,
  options?: GradOptions<Numbers>,
) => (...args: Args) => [value: Result, gradient: Gradient<Args, NoInfer<Numbers>>] = defineOp<
  (fn: unknown, options: unknown) => unknown
>(
  "valueAndGrad",
  (fn, options) => differentiate("valueAndGrad", fn, options, (returned, gradient) => [returned, gradient]),
) as typeof valueAndGrad;
