// What linalg gives for matrices whose answers are known, at the edges of its ranges, and for mistakes.
import assert from "node:assert/strict";
import {
  complex,
  concat,
  eye,
  full,
  init,
  linalg,
  linspace,
  memory,
  ones,
  stack,
  tensor,
  tree,
  zeros,
} from "../../../mod.ts";
import { onEachDevice, testOn } from "../../support/each_backend.ts";
import { WEBGPU } from "../../support/backends.ts";
import { scopedTest } from "../../transforms/gradient/support.ts";
import { adjoint, fetched, Matrices } from "./matrices.ts";

const f64 = (values) => tensor(values, { dtype: "float64" });

/** Within `tolerance` of each expected number, relative to that or, for zero, to 1. */
async function assertClose(actual, expected, tolerance = 1e-5) {
  const got = await fetched(actual),
    wanted = Array.isArray(expected) || typeof expected === "number"
      ? tensor(expected, { dtype: "float64", device: "cpu" })
      : await fetched(expected);
  assert.deepEqual(got.shape, wanted.shape);
  const isNear = got.sub(wanted).abs().le(wanted.eq(0).where(1, wanted.abs()).mul(tolerance));
  assert(
    await isNear.logicalOr(got.eq(wanted)).all().item(),
    `${await got.data()} is not ${await wanted.data()}`,
  );
}

const OF_SQUARES = "inv det slogdet cholesky qr eigh eigvalsh svd svdvals pinv".split(" ");

onEachDevice("NaN or infinity makes its own matrix's results NaN, and no error", async (device) => {
  const good = [[2, 1], [1, 2]],
    a = tensor([good, [[0, 0], [NaN, 0]], [[Infinity, 0], [0, -1]]]),
    b = ones([2]);
  const calls = [
    ...[...OF_SQUARES, ...device === "webgpu" ? [] : ["eig"]].map((name) => [name, linalg[name]]),
    ...["solve", "solveTriangular", "lstsq"].map((name) => [name, (a) => linalg[name](a, b)]),
  ];
  for (const [name, call] of calls) {
    const alone = tree.leaves(call(tensor(good)));
    for (const [i, result] of tree.leaves(call(a)).entries()) {
      await assertClose(result.slice(0), alone[i]);
      assert(await result.slice("1:").isNaN().all().item(), name);
    }
  }
  for (const name of ["solve", "solveTriangular", "lstsq"]) {
    const x = linalg[name](tensor(good), tensor([[1, 0], [1, Infinity]]));
    assert.deepEqual(await x.isNaN().toArray(), [[false, true], [false, true]], name);
  }
});

onEachDevice("what lies outside the triangle is not read", async () => {
  const a = complex(tensor([[4, NaN], [2, 6]]), tensor([[Infinity, NaN], [2, 7]]));
  await assertClose(linalg.cholesky(a), complex(tensor([[2, 0], [1, 2]]), tensor([[0, 0], [1, 0]])));
  await assertClose(linalg.eigvalsh(a), [2, 8]);
  await assertClose(linalg.solveTriangular(a.real(), tensor([4, 8])), [1, 1]);
  await assertClose(linalg.solveTriangular(a.real().transpose(), tensor([6, 6]), { upper: true }), [1, 1]);
});

onEachDevice("a singular or indefinite matrix anywhere in a batch is an error", async () => {
  const a = tensor([[[1, 0], [0, 1]], [[1, 2], [2, 4]]]), b = ones([2]);
  const fails = (call, message) =>
    assert.rejects(async () => await call().data(), { name: "RangeError", message });
  // The second call of an op makes a plan, and the third runs it again.
  for (let i = 0; i < 3; i++) {
    await fails(() => linalg.solve(a, b), "Cannot run linalg.solve: the matrix is singular");
  }
  await fails(() => linalg.inv(a), "Cannot run linalg.inv: the matrix is singular");
  await fails(
    () => linalg.solveTriangular(a.sub(4), b),
    "Cannot run linalg.solveTriangular: the matrix is singular",
  );
  await fails(() => linalg.cholesky(a), "Cannot run linalg.cholesky: the matrix is not positive definite");
  assert.deepEqual(await linalg.det(a).toArray(), [1, 0]);
  const { sign, logabsdet } = linalg.slogdet(a);
  assert.deepEqual([await sign.toArray(), await logabsdet.toArray()], [[1, 0], [0, -Infinity]]);
});

onEachDevice("the factorizations reach both ends of the range", async () => {
  const scales = tensor([2 ** -140, 2 ** 125]).reshape([2, 1, 1]),
    scaled = (values) => tensor(values).mul(scales);
  await assertClose(linalg.eigvalsh(scaled([[3, 1], [1, 3]])), scaled([[2, 4]]).squeeze(1));
  await assertClose(linalg.svdvals(scaled([[3, 0], [4, 0], [0, 2]])), scaled([[5, 2]]).squeeze(1));
  const { q, r } = linalg.qr(tensor([[3, 4], [4, -3]]).mul(scales.reshape([2])));
  await assertClose(q.abs(), [[0.6, 0.8], [0.8, 0.6]]);
  await assertClose(linalg.diagonal(r).abs(), [5 * 2 ** -140, 5 * 2 ** 125]);
});

onEachDevice("ranks and least squares reach both ends of the range", async () => {
  const scales = tensor([2 ** -147, 2 ** 126]).reshape([2, 1, 1]), a = tensor([[3, 2], [2, 3]]).mul(scales);
  assert.deepEqual(await linalg.matrixRank(a).toArray(), [2, 2]);
  await assertClose(linalg.lstsq(a, tensor([[1], [-1]]).mul(scales)), [[[1], [-1]], [[1], [-1]]]);
  await assertClose(linalg.pinv(a.slice(1)).mul(2 ** 126), [[0.6, -0.4], [-0.4, 0.6]]);
  await assertClose(linalg.lstsq(ones([4, 1]), full([4], 3e38)), [3e38]);
});

scopedTest("a float32 fit to many points keeps every term that they decide", async () => {
  const x = linspace(0, 100, 100_000), one = x.onesLike(), y = x.mul(2).add(5);
  await assertClose(linalg.lstsq(stack([x, one], 1), y), [2, 5], 1e-4);
  await assertClose(linalg.lstsq(stack([x, one, x.mul(3)], 1), y), [0.2, 5, 0.6], 1e-4);
});

onEachDevice("det leaves the range only if its result does", async () => {
  const det = (...values) => linalg.det(tensor(values).diag());
  await assertClose(det(1e30, 1e30, -1e-30, 2e-30), -2, 1e-4);
  await assertClose(det(1e-30, 1e-30, 1e30, 3e30), 3, 1e-4);
  assert.deepEqual([await det(1e30, 1e30, 0, 1).item(), await det(1e30, -1e30, 1, 1).item()], [0, -Infinity]);
});

onEachDevice("empty matrices and batches have their shapes and their neutral values", async (device) => {
  const shapesOf = (results) => tree.leaves(results).map(({ shape }) => shape);
  for (const name of [...OF_SQUARES, "eig", "matrixRank"]) {
    assert(
      tree.leaves(linalg[name](zeros([0, 3, 3]))).every(({ shape }) => shape[0] === 0),
      `${name} on ${device}`,
    );
  }
  assert.deepEqual(await linalg.det(zeros([2, 0, 0])).toArray(), [1, 1]);
  assert.deepEqual(await linalg.slogdet(zeros([0, 0])).logabsdet.item(), 0);
  assert.deepEqual(shapesOf(linalg.svd(zeros([0, 2]))), [[0, 0], [0], [2, 2]]);
  assert.deepEqual(await linalg.svd(zeros([2, 0])).u.toArray(), [[1, 0], [0, 1]]);
  assert.deepEqual(shapesOf(linalg.qr(zeros([2, 0]))), [[2, 0], [0, 0]]);
  assert.deepEqual(shapesOf(linalg.solve(eye(2), zeros([0, 2, 3]))), [[0, 2, 3]]);
  assert.deepEqual(shapesOf(linalg.pinv(zeros([2, 0]))), [[0, 2]]);
  assert.deepEqual(await linalg.lstsq(zeros([0, 2]), zeros([0])).toArray(), [0, 0]);
  assert.equal(await linalg.matrixRank(zeros([2, 0])).item(), 0);
  assert.equal(await linalg.matrixNorm(zeros([2, 0]), { ord: 2 }).item(), 0);
});

testOn(WEBGPU, "eig says how to leave the GPU", async () => {
  await WEBGPU.use();
  using a = eye(2);
  assert.throws(() => linalg.eig(a), {
    name: "TypeError",
    message: /^Cannot run linalg\.eig: .*to\("cpu"\)/,
  });
});

scopedTest("the batch axes of a system broadcast", async () => {
  const matrices = new Matrices("float64", "cpu");
  for (const [ofA, ofB] of [[[], [4]], [[2, 1], [3]], [[1, 2], [3, 1, 2]], [[3], []], [[1, 1], []]]) {
    const a = matrices.noise(...ofA, 3, 3).add(eye(3).mul(4)), b = matrices.noise(...ofB, 3, 2);
    for (const name of ["solve", "lstsq"]) {
      await assertClose(linalg[name](a, b), linalg.inv(a).matmul(b), 1e-10);
    }
    await assertClose(linalg.solveTriangular(a, b), linalg.inv(a.tril()).matmul(b), 1e-10);
  }
  await assertClose(linalg.solve(stack([eye(2), eye(2).mul(2)]), tensor([2, 4])), [[2, 4], [1, 2]]);
  const shared = f64([[1, 2], [3, 4]]);
  for (let i = 0; i < 3; i++) await assertClose(linalg.solve(shared, shared), eye(2));
  await assertClose(linalg.solve(shared, shared.mul(2)), eye(2).mul(2));
});

scopedTest("integers give their float dtype, and 16-bit floats are rounded once", async () => {
  const of = (dtype) => tensor([[3, 1], [1, 2]], { dtype }),
    dtypesOf = (results) => tree.leaves(results).map((t) => t.dtype);
  for (const name of OF_SQUARES) {
    for (const [dtype, wanted] of [["uint8", "float32"], ["int64", "float64"], ["float16"], ["bfloat16"]]) {
      const expected = tree.leaves(linalg[name](of(wanted ?? "float32"))).map((t) =>
        t.astype(wanted ?? dtype)
      );
      const results = tree.leaves(linalg[name](of(dtype)));
      assert.deepEqual(dtypesOf(results), dtypesOf(expected));
      for (const [i, t] of results.entries()) await assertClose(t, expected[i], 0);
    }
  }
  assert.deepEqual(dtypesOf(linalg.eig(of("float16"))), ["complex64", "complex64"]);
  assert.deepEqual(dtypesOf(linalg.svd(of("complex128"))), ["complex128", "float64", "complex128"]);
  assert.deepEqual(dtypesOf(linalg.slogdet(of("complex64"))), ["complex64", "float32"]);
  assert.equal(linalg.solve(of("float64"), of("complex64")).dtype, "complex128");
  assert.equal(
    await linalg.matrixPower(tensor([[1n, 1n], [1n, 0n]]), 90).slice(0, 1).item(),
    2880067194370816120n,
  );
  assert.equal(await linalg.trace(of("int8")).item(), 5n);
  assert.equal(await linalg.trace(of("int8"), { offset: -1, dtype: "float64" }).item(), 1);
});

scopedTest("small singular values count as zero", async () => {
  const a = f64([4, 2e-3, 0]).diag(), b = f64([4, 1, 1]);
  await assertClose(linalg.lstsq(a, b), [1, 500, 0]);
  await assertClose(linalg.lstsq(a, b, { rcond: 1e-3 }), [1, 0, 0]);
  await assertClose(linalg.lstsq(f64([[1, 1]]), f64([2])), [1, 1]);
  await assertClose(linalg.pinv(zeros([1, 2]), { rtol: Infinity }), [[0], [0]]);
  await assertClose(linalg.lstsq(a, b, { rcond: tensor(-1) }), [1, 500, 0]);
  const rtol = tensor([0, 1e-3, 1]);
  assert.deepEqual(await linalg.matrixRank(a, { rtol }).toArray(), [2, 1, 0]);
  await assertClose(linalg.trace(linalg.pinv(a, { rtol })), [500.25, 0.25, 0]);
});

scopedTest("norms, powers, diagonals and products have NumPy's values", async () => {
  const a = f64([[1, -2, 3], [4, 5, -6]]);
  const norms = [
    ["fro", 9.539392014],
    ["nuc", 11.65378535],
    [1, 9],
    [-1, 5],
    [2, 9.22502772],
    [-2, 2.42875764],
    [Infinity, 15],
    [-Infinity, 6],
  ];
  for (const [ord, value] of norms) {
    await assertClose(linalg.matrixNorm(a, { ord, keepdims: true }), [[value]]);
  }
  await assertClose(linalg.vectorNorm(stack([a, a.mul(2)], 1), { axis: [2, 0], ord: 1, keepdims: true }), [[[
    21,
  ], [42]]]);
  await assertClose(linalg.vectorNorm(a, { ord: -Infinity }), 1);
  await assertClose(linalg.vectorNorm(f64(-3), { ord: 3 }), 3);
  await assertClose(linalg.diagonal(a, { offset: 1 }), [-2, -6]);
  assert.deepEqual(linalg.diagonal(a, { offset: -5 }).shape, [0]);
  await assertClose(linalg.cross(a.transpose(), f64([[0], [0], [1]]), { axis: -2 }), [[-2, 5], [-1, -4], [
    0,
    0,
  ]]);
  await assertClose(linalg.matrixPower(f64([[1, 1], [0, 1]]), -7), [[1, -7], [0, 1]]);
  await assertClose(linalg.matrixPower(zeros([1, 2, 2]), 0), [[[1, 0], [0, 1]]]);
  await assertClose(linalg.cholesky(f64([[4, 2], [2, 10]]), { upper: true }), [[2, 1], [0, 3]]);
  await assertClose(linalg.qr(f64([[-3, 1], [4, 2]])).r, [[5, 1], [0, 2]]);
});

scopedTest("eig copes with cycles, defective matrices and bad scales", async () => {
  const matrices = new Matrices("float64", "cpu"), grades = f64([1e-60, 1e-20, 1, 1e30, 1e70]);
  const cycles = [2, 3, 4, 8, 21].map((n) => eye(n).roll(1, { axis: 0 }).astype("float64"));
  const jordan = eye(40, { k: 1, dtype: "float64" }), turn = matrices.unitary(6);
  const hard = [
    ...cycles,
    jordan,
    jordan.transpose(),
    jordan.add(eye(40)),
    turn,
    turn.matmul(jordan.slice(":6", ":6")).matmul(adjoint(turn)),
  ];
  for (const a of hard.flatMap((a) => [a, a.mul({ re: 0, im: 1 })])) {
    const { eigenvalues, eigenvectors: v } = linalg.eig(a);
    await assertClose(a.matmul(v).sub(v.mul(eigenvalues)).norm(), 0, 1e-13);
    await assertClose(v.norm({ axis: 0 }), ones([a.shape[0]]), 1e-14);
  }
  // Balancing would spoil the vectors of some of these.
  const sparse = matrices.noise(100, 5, 5).mul(20).sub(20).exp().mul(matrices.noise(100, 5, 5).gt(0.3));
  const { eigenvalues, eigenvectors: v } = linalg.eig(sparse);
  await assertClose(sparse.matmul(v).sub(v.mul(eigenvalues.expandDims(1))).norm(), 0, 1e-13);
  const symmetric = matrices.noise(5, 5), even = symmetric.add(symmetric.transpose());
  await assertClose(
    linalg.eigvals(even.mul(grades).div(grades.expandDims(1))).real().sort(),
    linalg.eigvalsh(even),
    1e-12,
  );
  await assertClose(linalg.eigvals(full([2, 2], 8e307, { dtype: "float64" })).real().max(), 1.6e308);
});

scopedTest(
  "eig finds the eigenvalues of a triangle exactly, in any order of its rows and columns",
  async () => {
    const lower = new Matrices("float64", "cpu").noise(12, 12).tril({ k: -1 }).add(eye(12));
    const order = tensor([7, 2, 11, 0, 5, 9, 3, 8, 1, 10, 6, 4], { dtype: "int32" });
    for (const a of [lower, lower.take(order, { axis: 0 }).take(order, { axis: 1 })]) {
      await assertClose(linalg.eigvals(a), ones([12]), 0);
      const { eigenvalues, eigenvectors: v } = linalg.eig(a);
      await assertClose(eigenvalues, ones([12]), 0);
      await assertClose(a.matmul(v).sub(v).norm(), 0, 1e-13);
    }
  },
);

scopedTest("a real matrix has eigenpairs that are exactly real, or exactly conjugate", async () => {
  const { eigenvalues, eigenvectors } = linalg.eig(new Matrices("float64", "cpu").noise(21, 21));
  const pairs = concat([eigenvalues.expandDims(0), eigenvectors]).transpose(),
    heights = await eigenvalues.imag().toArray();
  assert(heights.includes(0) && heights.some(Boolean));
  for (const [i, height] of heights.entries()) {
    await assertClose(pairs.slice(i + Math.sign(height)), pairs.slice(i).conj(), 0);
  }
});

Deno.test("a mistake names the op and the cause, and leaves nothing", async () => {
  await init("cpu");
  using a = ones([2, 3]), square = eye(2), v = ones([3]), whole = eye(2, { dtype: "int32" });
  using long = ones([50_000, 3]);
  const tooLarge = "a square factor of shape [50000, 3] is past the limit of 2147483647 elements; pass";
  const MISTAKES = [
    [RangeError, "svd", [long], `${tooLarge} { fullMatrices: false }`],
    [RangeError, "qr", [long, { mode: "complete" }], `${tooLarge} { mode: "reduced" }`],
    [RangeError, "cross", [a, long], "shapes [2] and [50000] do not broadcast"],
    [RangeError, "inv", [a], "expected square matrices, not shape [2, 3]"],
    [RangeError, "qr", [v], "shape [3] has fewer than two axes"],
    [
      RangeError,
      "solve",
      [square, v],
      "shapes [2, 2] and [3] do not fit: b must be a vector of length 2, or matrices of 2 rows",
    ],
    [RangeError, "cross", [square, v], "axis -1 must have length 3 in shapes [2, 2] and [3]"],
    [RangeError, "outer", [a, v], "expected two vectors, not shapes [2, 3] and [3]"],
    [RangeError, "pinv", [a, { rtol: -1 }], "rtol must be zero or more, not -1"],
    [RangeError, "matrixPower", [square, 0.5], "the exponent must be a whole number, not 0.5"],
    [RangeError, "matrixNorm", [a, { ord: 3 }], 'ord must be "fro", "nuc", ±1, ±2 or ±Infinity, not 3'],
    [TypeError, "det", [[[1]]], "expected a tensor, not [[…]]"],
    [TypeError, "qr", [a, { mode: "r" }], 'mode must be one of "reduced", "complete", not "r"'],
    [TypeError, "eigh", [square, { upper: true }], 'unknown option "upper"; it takes none'],
    [TypeError, "lstsq", [a, square, { rcond: "0" }], 'rcond must be a number or a tensor, not "0"'],
    [
      TypeError,
      "matrixPower",
      [whole, -1],
      "a matrix of int32 has no negative power; cast it to a float with astype",
    ],
  ];
  const before = memory().live;
  for (const [{ name }, op, args, cause] of MISTAKES) {
    assert.throws(() => linalg[op](...args), { name, message: `Cannot run linalg.${op}: ${cause}` });
  }
  for (const name of OF_SQUARES) for (let i = 0; i < 3; i++) tree.dispose(linalg[name](square));
  assert.equal(memory().live, before);
});
