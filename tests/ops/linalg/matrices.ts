// Hard matrices for linalg, and the measures of what it makes of them. Both work on the CPU in double precision.
import assert from "node:assert/strict";
import { sizeOf } from "../../../dispatch/layout.ts";
import { complex, eye, stack, tensor } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { Random } from "../../support/random.ts";

export const DTYPES = ["float32", "complex128", "float64", "complex64"];

export const isComplex = (dtype) => dtype.startsWith("complex");
export const partOf = (dtype) => ["float32", "complex64"].includes(dtype) ? "float32" : "float64";
export const epsilonOf = (dtype) => partOf(dtype) === "float32" ? 2 ** -23 : 2 ** -52;
export const biasOf = (dtype) => partOf(dtype) === "float32" ? 127 : 1023;

export const adjoint = (a) => a.matrixTranspose().conj();
export const sizesOf = (a) => a.norm({ axis: [-2, -1] });
export const reals = (values, shape) => tensor(values, { dtype: "float64", shape, device: "cpu" });
export const identity = (n) => eye(n, { dtype: "float64", device: "cpu" });

export async function fetched(t) {
  return (await t.to("cpu")).astype(isComplex(t.dtype) ? "complex128" : "float64");
}

/** Draws matrices for one dtype and device. */
export class Matrices {
  readonly random: Random;

  constructor(readonly dtype: string, readonly device: string, seed = 0) {
    this.random = new Random(SEED + seed);
  }

  noise(...shape) {
    const part = () =>
      reals(Array.from({ length: sizeOf(shape) }, () => 2 * this.random.fraction() - 1), shape);
    return isComplex(this.dtype) ? complex(part(), part()) : part();
  }

  /** The first columns of a product of reflections. */
  unitary(n, columns = n) {
    let q = eye(n, columns, { dtype: "float64", device: "cpu" });
    for (let i = 0; i < Math.min(n, 8); i++) {
      const v = this.noise(n, 1);
      q = q.sub(v.mul(adjoint(v).matmul(q)).mul(2).div(v.norm().square()));
    }
    return q;
  }

  /**
   * One of each kind. A "definite" matrix is Hermitian and positive, a "regular" one not singular, and "hermitian" and
   * "any" ones may be singular.
   */
  kinds(m, n, form) {
    const k = Math.min(m, n), isHermitian = form === "definite" || form === "hermitian";
    const epsilon = epsilonOf(this.dtype), reach = 2 ** (2 * Math.round(biasOf(this.dtype) * 3 / 8));
    const series = (length, value) =>
      reals(Array.from({ length }, (_, i) => value(i / Math.max(length - 1, 1), i)));
    const ofSpectrum = (value) => {
      const u = this.unitary(m, k);
      const v = isHermitian ? u : this.unitary(n, k);
      const values = series(k, (...at) => value(...at) * (form === "hermitian" ? this.random.sign() : 1));
      return u.mul(values).matmul(adjoint(v));
    };
    const usual = () => ofSpectrum((t) => 1 + t), grades = (length) => series(length, (t) => epsilon ** t);
    const makers = {
      random: () => isHermitian ? usual() : this.noise(m, n),
      "ill-conditioned": () => ofSpectrum((t) => (1000 * epsilon) ** t),
      graded: () => usual().mul(grades(n)).mul(grades(m).expandDims(1)),
      clustered: () => ofSpectrum((_, i) => 1 + i % 2 + i * epsilon),
      tiny: () => usual().div(reach),
      huge: () => usual().mul(reach),
      ...form === "any" || form === "hermitian"
        ? {
          "rank-deficient": () => ofSpectrum((t) => t < 0.5 ? 1 + t : 0),
          constant: () => this.noise(m, n).onesLike(),
          zero: () => this.noise(m, n).zerosLike(),
        }
        : {},
    };
    // The reference takes long over large ones, so those get a few kinds by turns.
    const names = Object.keys(makers).filter((_, i) => k < 50 || RUNS > 1 || (i + k + SEED) % 4 === 0);
    const all = stack(names.map((name) => makers[name]()));
    return { names, all: isHermitian ? all.add(adjoint(all)).mul(0.5) : all };
  }

  /** The tensor on the device, in one of several layouts, and its rounded values. */
  async placed(t) {
    const rounded = t.astype(this.dtype),
      turn = this.random.pick([
        (x) => x,
        (x) => x.matrixTranspose(),
        (x) => x.flip(),
      ]);
    return [
      turn(await turn(rounded).astype(this.dtype, { copy: true }).to(this.device)),
      await fetched(rounded),
    ];
  }
}

/** Each error is within 30 times `count` roundings of its scale, which is the threshold of LAPACK's tests. */
export async function assertSmall(what, { dtype, names }, errors, scales, count) {
  const ratios = await errors.eq(0).where(0, errors.div(scales).div(count * epsilonOf(dtype))).data();
  ratios.forEach((ratio, i) =>
    assert(ratio < 30, `${what} of a ${names[i]} ${dtype} matrix is ${ratio} roundings`)
  );
}

let turn = 0;

/**
 * Runs `fn` on each device for each shape, in one of the dtypes by turns, or two if it is small. A GPU gets the shapes
 * `onGpu`, in one each.
 */
export function forMatrices(name, shapes, onGpu, fn) {
  const own = turn++;
  onEachDevice(name, async (device) => {
    const isSlow = device === "webgpu" && RUNS === 1;
    for (const [i, shape] of (isSlow ? onGpu : shapes).entries()) {
      for (let step = 0; step < (RUNS > 1 ? 4 : isSlow || Math.max(...[shape].flat()) > 30 ? 1 : 2); step++) {
        const matrices = new Matrices(DTYPES[(SEED + own + i + step) % 4], device, 100 * own + 4 * i + step);
        await fn(matrices, ...[shape].flat());
      }
    }
  });
}
