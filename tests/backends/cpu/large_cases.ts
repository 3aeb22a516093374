// Exact work at the sizes and layouts that reach the tiled, split and threaded paths of each kernel.
import { DTYPE_NAMES, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { arange, concat, fuse, random, where } from "../../../mod.ts";

const WIDTHS = ["uint8", "int16", "float32", "int64"];
const TERMS = ["int8", "float16", "float32", "int64", "float64"];

/** Narrow elements are quick, so it takes more of them to be worth several tasks. */
const timesFor = (dtype) => 8 / DTYPES[dtype].bytes;

/** By name, functions from the makers of `withInputs` to tensors. */
export const LARGE_CASES = {};

function add(name, dtypes, compute) {
  for (const dtype of dtypes) LARGE_CASES[`${name} of ${dtype}`] = (make) => compute(make, dtype);
}

add("maps over long rows with tails", WIDTHS, ({ any }, dtype) => {
  const x = any(dtype, [200_003]), y = any(dtype, [200_003]);
  return [x.add(y), x.slice("1:").lt(y.slice(":-1")), x.flip().maximum(y), x.slice("::3").astype("float64")];
});

add("maps that read several pages at once", ["uint8", "float32"], ({ any }, dtype) => {
  const x = any(dtype, [2 ** 19 + 5003]), y = any(dtype, [2 ** 19 + 5003]);
  return [x.lt(y), x.slice("1:").maximum(y.slice(":-1"))];
});

add("large slices replaced", ["int16", "float64"], ({ any }, dtype) => {
  const x = any(dtype, [67 * timesFor(dtype), 53, 47]);
  return [
    x.with(["2:-1", ":-3", "1:"], any(dtype, [x.shape[0] - 3, 50, 46])),
    x.flip().with(":-5", 1),
    x.flatten().with("5:-9", 1),
  ];
});

add("maps across memory", WIDTHS, ({ any }, dtype) => {
  const x = any(dtype, [389, 261]),
    y = any(dtype, [261, 389]),
    flat = any(dtype, [3, 40_001 * timesFor(dtype)]);
  return [x.add(y.transpose()), y.transpose().flatten(), flat.transpose().flatten(), x.mul(x.slice(0))];
});

add("maps over short rows", WIDTHS, ({ any }, dtype) => {
  const x = any(dtype, [30_011 * timesFor(dtype), 5]), wider = any(dtype, [10_007, 11]);
  return [x.sub(x.slice(0)), x.slice(":", "1:4").mul(x.slice(":", ":1")), wider.slice(":", "2:").neg()];
});

add("maps of high rank", ["uint8", "float32"], ({ any }, dtype) => {
  const x = any(dtype, [3 * timesFor(dtype), 5, 2, 7, 9, 4, 13]), bits = any(dtype, Array(16).fill(2));
  const mask = any("bool", [5, 1, 7, 1, 4, 1]);
  return [
    x.permuteDims([4, 0, 6, 2, 5, 1, 3]).flatten(),
    where(mask, x, x.flip()),
    bits.add(bits.transpose()),
  ];
});

add("joins and pads", ["uint8", "float64"], ({ any }, dtype) => {
  const x = any(dtype, [301, 299]);
  return [concat([x, x.flip()], { axis: 1 }), x.pad(3), x.roll(77), x.tril()];
});

add(
  "fused maps with several results",
  ["int16", "float32"],
  ({ any }, dtype) =>
    fuse((x, y) => [x.mul(y).add(3), x.remainder(y).lt(x), x.astype("float64").sub(y)])(
      any(dtype, [311, 307]),
      any(dtype, [307, 311]).transpose(),
    ),
);

const REDUCTIONS = {
  "one long row": [[300_007], undefined],
  "split rows": [[3, 70_001], 1],
  "many rows": [[1201, 131], 1],
  "short rows": [[100_003, 3], 1],
  "split columns": [[20_011, 13], 0],
  "narrow columns": [[70_001, 3], 0],
  "wide columns": [[37, 5003], 0],
  "nested rows": [[67, 3, 1031], [0, 2]],
  "nested columns": [[97, 3, 101, 9], [0, 2]],
};

for (const [name, [shape, axis]] of Object.entries(REDUCTIONS)) {
  add(`reductions over ${name}`, TERMS, ({ terms, any }, dtype) => {
    const x = terms(dtype, shape), edgy = any(dtype, shape), one = Array.isArray(axis) ? {} : { axis };
    // The terms tie often, and the first of the ties must win.
    return [x.sum({ axis }), x.flip().sum({ axis }), x.argmax(one), edgy.min({ axis }), edgy.argmin(one)];
  });
}

add("a lone extreme at the seams of splits", ["int32", "float32"], (_, dtype) => {
  const places = arange(2 ** 18 + 5, { dtype: "int32" });
  return [0, 32_767, 32_768, 32_831, 32_832, 2 ** 18, 2 ** 18 + 4].flatMap((at) => {
    const x = places.eq(at).astype(dtype);
    return [x.argmax(), x.max(), x.any(), x.add(1).prod()];
  });
});

// A remainder is costly enough to be held from one pass to the next.
const inPasses = fuse((x, y) => {
  const along = { axis: -1, keepdims: true }, costly = x.mul(5).remainder(y.abs().add(1));
  const shifted = costly.sub(costly.max(along)), total = shifted.sum(along);
  return [shifted.add(total).add(costly), total];
});

for (const shape of [[701, 131], [3, 2 ** 16], [2, 2 ** 16 + 1]]) {
  add(
    `fused passes over rows of ${shape[1]}`,
    ["int32", "float32", "float64"],
    ({ terms }, dtype) => inPasses(terms(dtype, shape), terms(dtype, shape)),
  );
}

add(
  "fused reductions side by side",
  ["float32", "int64"],
  ({ terms }, dtype) =>
    [0, 1].map((axis) =>
      fuse((x, y) => [x.mul(y).sum({ axis }), x.max({ axis }), x.sub(y).argmin({ axis })])(
        terms(dtype, [17, 9001]),
        terms(dtype, [9001]),
      )
    ),
);

add("sums in stretches", TERMS, ({ terms }, dtype) => [
  terms(dtype, [5 * 2 ** 15 + 3]).cumsum(),
  terms(dtype, [2, 4 * 2 ** 15 + 1]).flip().cumsum({ axis: 1 }),
  terms(dtype, [45_007, 3]).cumsum({ axis: 0 }),
  terms(dtype, [263, 515]).cumsum({ axis: 0 }),
]);

add("extremes in stretches", ["int8", "uint64", "float32"], ({ terms }, dtype) => [
  terms(dtype, [5 * 2 ** 15 + 3]).cumsum().astype(dtype).cummax(),
  terms(dtype, [45_007, 3]).cumsum(0).astype(dtype).cummin(0),
]);

add("scans of many rows", ["int32", "float32"], ({ terms, drawn }, dtype) => {
  const signs = drawn(dtype, [9, 61, 521], (random) => random.sign());
  return [terms(dtype, [907, 131]).cumsum({ axis: 1 }), signs.cumprod({ axis: 1 }), signs.cumprod()];
});

add("selections", ["int8", "float32"], ({ any }, dtype) => {
  const x = any(dtype, [401, 409]);
  return Promise.all([x.nonzero(), x.maskedSelect(any("bool", [401, 409]))]);
});

add("long sorts", DTYPE_NAMES, ({ any }, dtype) => {
  const x = any(dtype, [2 ** 16 + 77]);
  return [x.sort(), x.argsort({ descending: true })];
});

add("long sorts of several rows", ["int16", "float32"], ({ any }, dtype) => {
  const x = any(dtype, [2 ** 16 + 1, 2]);
  return [x.sort({ axis: 0, descending: true }), x.argsort({ axis: 0 })];
});

add("long sorts that skip passes", ["int32", "uint64"], ({ between }, dtype) => {
  const x = between(dtype, [2 ** 16 + 3], 0, 2000);
  return [x, x.mul(2 ** 11), x.mul(2 ** 11 + 1), x.mul(0)].flatMap((keys) => [keys.sort(), keys.argsort()]);
});

add("long sorts of zeros and NaN", ["float16", "float64"], ({ drawn }, dtype) => {
  const x = drawn(dtype, [2 ** 16 + 9], (random) => random.pick([0, -0, NaN, 1, -Infinity]));
  return [false, true].flatMap((descending) => [x.sort({ descending }), x.argsort({ descending })]);
});

add("sorts of many rows", WIDTHS, ({ any }, dtype) => [
  any(dtype, [3001, 13]).argsort(),
  any(dtype, [41, 1009]).sort({ descending: true }),
  any(dtype, [2 ** 16]).argsort(),
]);

add("top-k in pieces", WIDTHS, ({ any }, dtype) => {
  const x = any(dtype, [100_003]);
  return [
    x.topk(1),
    x.topk(100, { largest: false }),
    x.topk(1500),
    x.topk(20_000),
    any(dtype, [2, 40_001]).topk(9),
  ];
});

add("top-k of ordered input", ["int32", "float64"], (_, dtype) => {
  const x = arange(200_003, { dtype });
  return [x.topk(50), x.flip().topk(50), x.floorDivide(1000).topk(300), x.topk(3000)];
});

add("searches", WIDTHS, ({ any }, dtype) => {
  const sorted = any(dtype, [20_011]).sort(), values = any(dtype, [151, 199]);
  return [
    sorted.searchsorted(values),
    sorted.slice("::2").searchsorted(values.transpose(), { side: "right" }),
  ];
});

add("gathers", WIDTHS, ({ any, between }, dtype) => {
  const x = any(dtype, [1009, 67]);
  return [
    x.take(between("int64", [100_003], -x.size, x.size - 1)),
    x.take(between("int16", [3001], -1009, 1008), { axis: 0 }),
    x.take(between("uint8", [101], 0, 66), { axis: 1 }),
    x.transpose().takeAlongAxis(between("int32", [67, 1201], 0, 1008)),
  ];
});

add(
  "counts in parts and in ranges",
  ["int32", "uint64"],
  ({ between }, dtype) =>
    [24, 5003, 400_009].map((length) => between(dtype, [200_003], 0, length - 1).bincount({ length })),
);

add("scatters in parts and in ranges", ["bfloat16", "int64"], ({ any, between }, dtype) => {
  const places = (shape, length) => between("int32", shape, -length, length - 1);
  const scatter = (combine, shape, count) =>
    any(dtype, shape).scatter(places([count], shape[0]), any(dtype, shape.with(0, count)), { combine });
  return [
    scatter("max", [9001], 150_001),
    scatter("min", [600_011], 50_021),
    scatter("set", [600_011], 50_021),
    scatter("set", [9001, 67], 3001),
    any(dtype, [9001, 67]).putAlongAxis(places([501, 67], 9001), any(dtype, [501, 67]), 0),
  ];
});

add("sums by index", TERMS, ({ terms, between }, dtype) => {
  const scatter = (shape, axis, count) =>
    terms(dtype, shape).scatterAdd(
      between("int32", [count], -shape[axis], shape[axis] - 1),
      terms(dtype, shape.with(axis, count)),
      { axis },
    );
  return [
    scatter([101], 0, 150_001),
    scatter([300_007], 0, 50_021),
    scatter([3, 31], 1, 70_001),
    scatter([53, 19], 0, 9001),
    scatter([9001, 37], 0, 3001),
  ];
});

add("products with ragged edges", DTYPE_NAMES, ({ terms, drawn }, dtype) => {
  const factors = (shape) =>
    dtype === "bool" ? drawn(dtype, shape, (random) => Number(random.oneIn(20))) : terms(dtype, shape);
  return factors([101, 263]).matmul(factors([263, 67]));
});

// A long row is read a few pages at a time, so the later of two equal extremes may be met first.
add("two equal extremes in long rows", ["float16", "float32", "float64"], ({ terms, between }, dtype) => {
  const places = arange(9001, { dtype: "int32" }),
    ends = [0, 1].map(() => between("int32", [67, 1], 0, 9000));
  const isEnd = places.eq(ends[0]).logicalOr(places.eq(ends[1]));
  return [terms(dtype, [9001]), -Infinity, 0].flatMap((rest) =>
    [9, NaN].flatMap((peak) => {
      const x = where(isEnd, peak, rest).astype(dtype);
      return [x.argmax(1), x.neg().argmin(1)];
    })
  );
});

const PRODUCTS = {
  "several tiles": [[487, 9], [9, 263]],
  "a split inner axis": [[7, 6151], [6151, 19]],
  "few rows": [[2, 301], [301, 1031]],
  "few rows that are laid out anew": [[2, 9, 67], [2, 67, 517]],
  "few columns": [[1031, 301], [301, 3]],
  "a vector on the right": [[301, 1031], [1031]],
  "a vector on the left": [[1031], [1031, 301]],
  "two vectors": [[200_003], [200_003]],
  "batches": [[5, 1, 23, 41], [7, 41, 29]],
  "batches with a split inner axis": [[2, 5, 4099], [2, 4099, 7]],
  "tiny batches": [[5003, 3, 5], [5003, 5, 3]],
};

for (const [name, shapes] of Object.entries(PRODUCTS)) {
  add(`products of ${name}`, ["int16", "float32", "float64"], ({ terms }, dtype) => {
    const turned = (shape) => terms(dtype, shape.toReversed()).transpose();
    const [a, b] = shapes.map((shape) => terms(dtype, shape));
    return [a.matmul(b), turned(shapes[0]).matmul(turned(shapes[1])), a.flip().matmul(b)];
  });
}

add(
  "random draws",
  ["uint8", "int32", "int64", "float16", "float32", "float64"],
  (_, dtype) =>
    isFloat(dtype)
      ? random.uniform([50_021], { seed: 5, dtype })
      : random.integers([50_021], { seed: 2n ** 40n, low: 3, high: 200, dtype }),
);

add("a permutation", ["int32"], () => random.permutation(70_001, { seed: 3 }));
