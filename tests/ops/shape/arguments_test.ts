import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";

const { arange, concat, eye, finfo, full, iinfo, linspace, stack, tensor, zeros } = tenon;
const matrix = () => arange(6).reshape([2, 3]);

const REFUSALS = [
  [RangeError, /zeros: .*negative/, () => zeros([-1])],
  [RangeError, /zeros: .*limit/, () => zeros([2 ** 16, 2 ** 16])],
  [TypeError, /zeros: unknown option/, () => zeros([1], { type: "int8" })],
  [RangeError, /full: 300 does not fit uint8/, () => full([1], 300, { dtype: "uint8" })],
  [TypeError, /full: expected a number/, () => full([1], "1")],
  [TypeError, /arange: stop must be/, () => arange()],
  [RangeError, /arange: a step cannot be zero/, () => arange(0, 5, 0)],
  [RangeError, /arange: stop must be finite/, () => arange(Infinity)],
  [RangeError, /arange: .*limit/, () => arange(0, 1, 1e-300)],
  [RangeError, /arange: .*does not fit int8/, () => arange(200, { dtype: "int8" })],
  [RangeError, /arange: .*whole start and step/, () => arange(0, 2, 0.5, { dtype: "int32" })],
  [RangeError, /linspace: the count cannot be negative/, () => linspace(0, 1, -1)],
  [RangeError, /linspace: .*does not fit uint8/, () => linspace(0, 256, 3, { dtype: "uint8" })],
  [RangeError, /eye: .*limit/, () => eye(2 ** 16)],
  [TypeError, /eye: .*no argument after the options/, () => eye(2, { dtype: "int8" }, { k: 1 })],
  [TypeError, /arange: .*not a tensor/, () => arange(tensor(3))],
  [RangeError, /tril: .*fewer than two axes/, () => arange(3).tril()],
  [RangeError, /meshgrid: the indexing/, () => tenon.meshgrid(arange(2), { indexing: "yx" })],
  [RangeError, /concat: it needs at least one/, () => concat([])],
  [TypeError, /concat: expected an array/, () => concat(matrix(), matrix())],
  [RangeError, /concat: shapes \[2, 3\] and \[3, 2\]/, () => concat([matrix(), matrix().transpose()])],
  [TypeError, /stack: no integer dtype/, () => stack([matrix(), matrix().astype("uint64")])],
  [RangeError, /split: .*equal sections/, () => matrix().split(2, 1)],
  [RangeError, /split: .*equal sections/, () => matrix().split(0)],
  [RangeError, /unstack: .*limit/, () => tensor(1).broadcastTo([2 ** 30]).unstack()],
  [RangeError, /squeeze: axis 0/, () => matrix().squeeze(0)],
  [RangeError, /moveaxis: .*twice/, () => matrix().moveaxis([0, 0], [0, 1])],
  [RangeError, /take: index 6 is out of range/, () => matrix().take([6])],
  [RangeError, /take: index -3 is out of range/, () => matrix().take(tensor([-3n]), 0)],
  [RangeError, /take: .*length 0/, () => zeros([0]).take(tensor([0n]))],
  [RangeError, /take: 0.5 does not fit/, () => matrix().take([0.5])],
  [TypeError, /take: .*not float32/, () => matrix().take(tensor([0]))],
  [TypeError, /take: .*not booleans/, () => matrix().take([true])],
  [RangeError, /takeAlongAxis: indices of shape \[1\]/, () => matrix().takeAlongAxis([0])],
  [RangeError, /with: shape \[2, 3\] does not broadcast/, () => matrix().with(0, matrix())],
  [RangeError, /with: 0.5 does not fit int32/, () => matrix().with(0, 0.5)],
  [RangeError, /tile: .*limit/, () => matrix().tile([2 ** 20, 2 ** 20])],
  [RangeError, /repeat: a count cannot be negative/, () => matrix().repeat([1, -1], 0)],
  [RangeError, /repeat: counts of shape \[2\]/, () => matrix().repeat([1, 1], 1)],
  [RangeError, /repeat: .*limit/, () => matrix().repeat([2 ** 31, 1], 0)],
  [TypeError, /repeat: a fused function/, () => tenon.fuse((t) => t.repeat(arange(6)))(matrix())],
  [RangeError, /roll: .*pair up/, () => matrix().roll([1, 2, 3], [0, 1])],
  [RangeError, /pad: "mirror" is not a mode/, () => matrix().pad(1, { mode: "mirror" })],
  [RangeError, /pad: axis 0 is empty/, () => zeros([0]).pad(1, { mode: "edge" })],
  [RangeError, /pad: a width cannot be negative/, () => matrix().pad(-1)],
  [RangeError, /diff: shapes/, () => matrix().diff({ prepend: arange(2) })],
  [TypeError, /positive: .*bool/, () => tensor(true).positive()],
  [TypeError, /finfo: int8 is not a float/, () => finfo("int8")],
  [TypeError, /isDtype: "float" is neither/, () => tenon.isDtype("int8", "float")],
  [RangeError, /broadcastShapes: /, () => tenon.broadcastShapes([2], [3])],
];

Deno.test("bad arguments get an error that names the op and the cause", () => {
  for (const [{ name }, message, call] of REFUSALS) assert.throws(call, { name, message }, String(call));
});

Deno.test("repeat checks the counts in a tensor", async () => {
  await assert.rejects(matrix().repeat(tensor([2n, -1n]), 0), /repeat: a count cannot be negative/);
  await assert.rejects(matrix().repeat(tensor([2n ** 63n - 1n, 2n]), 0), /repeat: .*limit/);
});

Deno.test("no op keeps memory beyond its result", async () => {
  const t = matrix(), counts = tensor([1n, 2n]), before = tenon.memory("cpu").live;
  const results = [
    [t.take([1, 0], 1), t.pad(2, { mode: "wrap" }), t.diff({ n: 2, append: 1 }), t.roll(1), t.tril()],
    [t.repeat([1, 2], 0), await t.repeat(counts, 0), t.tile(2), eye(3), linspace(0, 1, 4), arange(2, 9, 3)],
  ];
  for (const result of results.flat()) result.dispose();
  assert(tenon.memory("cpu").live <= before);
  assert.deepEqual([await t.toArray(), await counts.toArray()], [[[0, 1, 2], [3, 4, 5]], [1n, 2n]]);
});

Deno.test("default dtypes follow the values", () => {
  const made = [zeros(2), full(2, 1n), full(2, true), arange(2), arange(2n), arange(0, 1, 0.5), eye(2)];
  assert.deepEqual(made.map(({ dtype }) => dtype), [
    "float32",
    "int64",
    "bool",
    "int32",
    "int64",
    "float32",
    "float32",
  ]);
  assert.equal(concat([matrix(), matrix().astype("float16")]).dtype, "float16");
  assert.deepEqual([tenon.asarray([1n]).dtype, tenon.asarray(matrix(), { dtype: "int8" }).dtype], [
    "int64",
    "int8",
  ]);
});

Deno.test("diff promotes with the tensors at its ends", async () => {
  const t = tensor([1, 2, 4], { dtype: "int32" });
  assert.deepEqual(await t.diff({ prepend: tensor([0.5]) }).toArray(), [0.5, 1, 2]);
  assert.deepEqual(await t.diff({ prepend: 0, append: tensor(2n ** 32n + 4n) }).toArray(), [
    1n,
    1n,
    2n,
    2n ** 32n,
  ]);
  assert.deepEqual(await tensor([true, false]).diff({ append: t }).toArray(), [-1, 1, 1, 2]);
  assert.equal(t.diff({ n: 9, append: tensor([1n]) }).dtype, "int64");
  assert.deepEqual(await t.diff({ n: 0, prepend: 0 }).toArray(), [1, 2, 4]);
});

Deno.test("a float takes in integers that do not meet, wherever it stands", async () => {
  for (const at of [0, 1, 2]) {
    const dtypes = ["uint64", "int8"].toSpliced(at, 0, "float16");
    assert.equal(tenon.resultType(...dtypes), "float16");
    assert.deepEqual(await concat(dtypes.map((dtype, i) => full(1, i, { dtype }))).toArray(), [0, 1, 2]);
  }
});

Deno.test("the limits and kinds of dtypes are NumPy's", () => {
  const limits = (dtype) =>
    ["eps", "max", "smallestNormal", "smallestSubnormal"].map((key) => finfo(dtype)[key]);
  assert.deepEqual(limits("float16"), [0.0009765625, 65504, 6.103515625e-5, 5.960464477539063e-8]);
  assert.deepEqual(limits("float64"), [Number.EPSILON, Number.MAX_VALUE, 2.2250738585072014e-308, 5e-324]);
  assert.deepEqual(iinfo(matrix()), { dtype: "int32", bits: 32, min: -2147483648, max: 2147483647 });
  assert.equal(iinfo("uint64").max, 18446744073709551615n);
  assert.deepEqual([tenon.resultType("uint8", "int8"), tenon.resultType(matrix(), 0.5)], [
    "int16",
    "float32",
  ]);
  assert.deepEqual(["int16", "int8", "uint64"].map((to) => tenon.canCast("uint8", to)), [true, false, true]);
  assert.deepEqual(
    ["integral", "numeric", ["real floating", "bool"]].map((kind) => tenon.isDtype("bool", kind)),
    [false, false, true],
  );
  assert.deepEqual(tenon.broadcastShapes([2, 1], [3], []), [2, 3]);
});
