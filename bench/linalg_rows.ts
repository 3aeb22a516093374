// The rows of linear algebra. Each works out all its factors, and gives one that is unique.
import { linalg, scope, type Shape, type Tensor } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { PeerFunctions, Row } from "./rows.ts";

const floats = (values: InputSpec["values"], ...shape: Shape): InputSpec => ({
  dtype: "float32",
  values,
  shape,
});

function row(
  name: string,
  inputs: InputSpec[],
  work: (...inputs: Tensor[]) => Tensor,
  python: string,
  jax?: <T>(linalg: PeerFunctions<T>, ...inputs: T[]) => T,
): Row {
  return {
    name: `linalg ${name}`,
    inputs,
    tenon: (...inputs) => scope(() => work(...inputs)),
    torch: `torch.linalg.${python}`,
    numpy: `np.linalg.${python}`,
    jax: jax &&
      (<T>(np: PeerFunctions<T>, ...inputs: T[]) => jax(np.linalg as unknown as PeerFunctions<T>, ...inputs)),
    heavy: true,
    tolerance: 1e-3,
  };
}

function solving(name: string, batch: Shape, n: number): Row {
  const inputs = [floats("shuffled", ...batch, n, n), floats("small", ...batch, n, 1)];
  return row(name, inputs, linalg.solve, "solve(a, b)", ({ solve }, a, b) => solve(a, b));
}

const partOf = <T>(results: T, index: number): T => (results as T[])[index];

export const LINALG_ROWS: readonly Row[] = [
  solving("solve 2048", [], 2048),
  row(
    "cholesky 2048",
    [floats("definite", 2048, 2048)],
    (a) => linalg.cholesky(a),
    "cholesky(a)",
    ({ cholesky }, a) => cholesky(a),
  ),
  solving("solve 100,000 of 8", [100_000], 8),
  row(
    "eigh 512",
    [floats("definite", 512, 512)],
    (a) => linalg.eigh(a).eigenvalues,
    "eigh(a)[0]",
    ({ eigh }, a) => partOf(eigh(a), 0),
  ),
  row(
    "svd 512",
    [floats("small", 512, 512)],
    (a) => linalg.svd(a).s,
    "svd(a)[1]",
    ({ svd }, a) => partOf(svd(a), 1),
  ),
  row("qr 512", [floats("small", 512, 512)], (a) => linalg.qr(a).r, "qr(a)[1]"),
];
