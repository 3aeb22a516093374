// Matrix products. Floats are summed in float64 and rounded at the end; integers wrap.
import { type DType, isBigInteger, isFloat } from "../../dispatch/dtype.ts";
import { eachPosition } from "../../dispatch/plan_moves.ts";
import { planProduct } from "../../dispatch/plan_product.ts";
import type { Elements } from "../../dispatch/typed_arrays.ts";
import { elementsOf, layoutOf, loaderOf, type ReferenceKernel, storerOf, type Value } from "./elements.ts";
import { instantiate } from "./instantiate.ts";
import { BLOCK, MATMUL_SOURCE } from "./matmul_template.ts";

/** The lengths and strides of one product. A step goes along the inner axis. */
type Product = Readonly<
  Record<"rows" | "columns" | "depth" | "outputRow" | "aRow" | "aStep" | "bColumn" | "bStep", number>
>;

type Multiply = (
  output: Elements,
  outputAt: number,
  a: Elements,
  aAt: number,
  b: Elements,
  bAt: number,
  product: Product,
) => void;

interface Arithmetic {
  readonly Sums: new (length: number) => Elements;
  readonly zero: Value;
  multiplyAdd(x: Value, y: Value, sum: Value): Value;
}

const FLOATS: Arithmetic = {
  Sums: Float64Array,
  zero: 0,
  multiplyAdd: (x: number, y: number, sum: number) => sum + x * y,
};

/** A bool counts the true products, and fewer than 2^31 cannot wrap. */
const WORDS: Arithmetic = {
  Sums: Int32Array,
  zero: 0,
  multiplyAdd: (x: number, y: number, sum: number) => sum + Math.imul(x, y) | 0,
};

const BIGINTS: Arithmetic = {
  Sums: BigInt64Array,
  zero: 0n,
  multiplyAdd: (x: bigint, y: bigint, sum: bigint) => BigInt.asIntN(64, sum + BigInt.asIntN(64, x * y)),
};

function createMultiply(dtype: DType): Multiply {
  const { Sums, zero, multiplyAdd } = isFloat(dtype) ? FLOATS : isBigInteger(dtype) ? BIGINTS : WORDS;
  const load = loaderOf(dtype), store = storerOf(dtype);
  const [left, right, sums] = [0, 1, 2].map(() => new Sums(BLOCK * BLOCK));
  // It adds in the same order, and serves where generating code is forbidden.
  const plain: Multiply = (output, outputAt, a, aAt, b, bAt, product) => {
    const { rows, columns, depth, outputRow, aRow, aStep, bColumn, bStep } = product;
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++) {
        let sum = zero;
        for (let k = 0, p = aAt + i * aRow, q = bAt + j * bColumn; k < depth; k++, p += aStep, q += bStep) {
          sum = multiplyAdd(load(a[p] as never), load(b[q] as never), sum);
        }
        output[outputAt + i * outputRow + j] = store(sum as never);
      }
    }
  };
  return instantiate<Multiply>(MATMUL_SOURCE, { load, store, multiplyAdd, zero, left, right, sums }) ?? plain;
}

const multiplies: Partial<Record<DType, Multiply>> = {};

export const matmul: ReferenceKernel = ({ inputs, outputs: [output] }) => {
  const multiply = multiplies[output.dtype] ??= createMultiply(output.dtype);
  const { shape, walks } = planProduct(output, layoutOf(inputs[0]), layoutOf(inputs[1]));
  const [results, a, b] = [output, ...inputs].map(elementsOf), [rows, columns, depth] = shape.slice(-3);
  const [[outputRow], [aRow, , aStep], [, bColumn, bStep]] = walks.map(({ strides }) => strides.slice(-3));
  const product = { rows, columns, depth, outputRow, aRow, aStep, bColumn, bStep };
  eachPosition(
    { shape, walks },
    shape.length - 3,
    (at) => multiply(results, at[0], a, at[1], b, at[2], product),
  );
};
