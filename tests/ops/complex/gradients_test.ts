import assert from "node:assert/strict";
import { isComplex } from "../../../dispatch/dtype.ts";
import {
  checkpoint,
  compile,
  complex,
  customVjp,
  grad,
  hessian,
  jvp,
  random,
  scope,
  type Tensor,
  tensor,
  vjp,
} from "../../../mod.ts";
import { CPU } from "../../support/backends.ts";
import { onEachDevice, testOn } from "../../support/each_backend.ts";
import { SEED } from "../../support/effort.ts";
import {
  assertNear,
  CALLS,
  inputNamed,
  isDifferentiable,
  labelOf,
  numbersIn,
  PINNED,
  prepare,
} from "./pinned.ts";

/** Arguments are real, so a complex one goes as its parts. */
const apart = (t: Tensor): Tensor[] => isComplex(t.dtype) ? [t.real(), t.imag()] : [t];
const joined = ([re, im]: Tensor[]): Tensor => im ? complex(re, im) : re;

testOn(CPU, "pullbacks give PyTorch's values, at 0 too", async () => {
  await CPU.use();
  for (const [name, args, ...expected] of PINNED.gradients) {
    await scope(async () => {
      const [run, inputs] = prepare([name, args], "complex128");
      const [result, pullback] = vjp((parts) => run(...parts.map(joined))[0], inputs.map(apart));
      const seed = inputNamed("w", "complex128").flatten().tile(2).slice({ stop: result.size }).reshape(
        result.shape,
      );
      const [gradients] = pullback(isComplex(result.dtype) ? seed : seed.real());
      for (const [i, parts] of gradients.entries()) {
        assertNear(await joined(parts).data(), numbersIn(expected[i]), 1e-13, `${name}(${args})`);
      }
    });
  }
});

/** These jump, wait for values, or are given NaN, an empty tensor or a position. */
const NOT_SMOOTH = /^(unique|nonzero|maskedSelect|stopGradient|histogram|angle\("\$x)|wild|none|twice/;

testOn(CPU, "every op's derivatives agree with finite differences, in both directions", async () => {
  await CPU.use();
  let seed = 1000 * SEED, checked = 0;
  const noiseLike = ({ shape }: Tensor) => random.normal(shape, { seed: seed++, dtype: "float64" });
  const inner = (a: Tensor[], b: Tensor[]) =>
    a.map((t, i) => t.mul(b[i]).sum()).reduce((x, y) => x.add(y)).item();
  for (const call of CALLS) {
    const what = labelOf(call, "complex128");
    if (NOT_SMOOTH.test(what)) continue;
    await scope(async () => {
      const [run, inputs] = prepare(call, "complex128"), at = inputs.filter(isDifferentiable).flatMap(apart);
      const fn = (parts: Tensor[]) => {
        const rest = [...parts];
        const own = inputs.map((t) =>
          isDifferentiable(t) ? joined(rest.splice(0, isComplex(t.dtype) ? 2 : 1)) : t
        );
        return run(...own).filter(isDifferentiable).flatMap(apart);
      };
      if (at.length === 0 || fn(at).length === 0) return;
      const step = 1e-6, direction = at.map(noiseLike), weights = fn(at).map(noiseLike);
      const moved = (by: number) => inner(fn(at.map((t, i) => t.add(direction[i].mul(by)))), weights);
      const slope = (await moved(step) - await moved(-step)) / (2 * step);
      const backward = await inner(vjp(fn, at)[1](weights)[0], direction);
      const forward = await inner(jvp(fn, [at], [direction])[1], weights);
      assertNear([backward, forward, 1], [slope, slope, 1], 1e-6, what);
      checked++;
    });
  }
  assert.ok(checked > 150, `only ${checked} calls were checked`);
});

onEachDevice("a complex value in between works under checkpoint and compile", async () => {
  // |(x + i)²|² is (x² + 1)².
  const loss = (x: Tensor) => complex(x, 1).square().abs().square().sum(), x = tensor([1, 2]);
  using compiled = compile(grad(checkpoint(loss)));
  assertNear(await compiled(x).data(), [8, 40], 1e-6, "the gradient");
});

testOn(
  CPU,
  "second derivatives, scalar cotangents and a user's rule follow PyTorch's convention",
  async () => {
    await CPU.use();
    await scope(async () => {
      const x = tensor([1, 2], { dtype: "float64" }), unit = { re: 0, im: 1 };
      const curvature = hessian((x: Tensor) => complex(x, 1).square().abs().square().sum())(x);
      assertNear(await curvature.data(), [16, 0, 0, 52], 1e-14, "the Hessian");
      assert.deepEqual(await vjp((x) => x.mul(unit), x)[1](unit)[0].toArray(), [1, 1]);
      const square = customVjp((z) => z.square(), (g, _, z) => [g.mul(z.mul(2).conj())]);
      assert.deepEqual(await grad((x) => square(complex(x, x)).imag().sum())(x).toArray(), [4, 8]);
    });
  },
);
