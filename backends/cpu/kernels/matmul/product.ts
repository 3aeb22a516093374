// Plans and runs a matrix product with its epilogue. Each sum takes its terms in an order that the shapes decide,
// however the results are shared among threads.
import { type DType, isFloat, totalDType } from "../../../../dispatch/dtype.ts";
import { rowMajorStrides, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration, Walk } from "../../../../dispatch/plan.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { type Formula, Program } from "../../../../compiler/program.ts";
import type { Epilogue, Job } from "../../../../compiler/target.ts";
import { total } from "../../reducers.ts";
import type { CpuView } from "../define.ts";
import { runReduceProgram } from "../reduce/mod.ts";
import { withTemporaries } from "../temporaries.ts";
import { multiplyInTiles, partOf } from "./tiles.ts";

/** A matrix of at most this many results would leave most of a block idle. */
const TINY_RESULTS = 16;
/** With fewer results than this there are too few tiles, so a long inner axis is split. */
const FEW_RESULTS = 2 ** 16, MIN_SPAN = 2048, MAX_SPLITS = 64;

const PRODUCT: Formula = {
  name: "matmul",
  build: ([x, y], type) =>
    isFloat(type) ? x.cast(type).fastMul(y.cast(type)) : x.cast(type).mul(y.cast(type)),
};

export interface Product {
  readonly factors: readonly CpuView[];
  readonly epilogue: Epilogue<CpuView>;
}

/** It has the axes of `planProduct`, and walks the factors, then the epilogue's outputs and inputs, at any offsets. */
export interface Plan extends Iteration {
  /** With a vector no element of the matrix is used twice, and a reduction reads it at the speed of memory. */
  readonly isReduction: boolean;
  /** The inner axis is cut into so many splits, of `span` steps each. */
  readonly splits: number;
  readonly span: number;
  /** Of a convolution. */
  readonly patches?: Patches;
}

/** How a tiled product of this shape is cut along its inner axis. */
export function splitsOf(shape: Shape, minSpan: number = MIN_SPAN): Pick<Plan, "splits" | "span"> {
  const depth = shape.at(-1)!;
  const wanted = sizeOf(shape.slice(0, -1)) < FEW_RESULTS
    ? Math.min(MAX_SPLITS, Math.floor(depth / minSpan))
    : 1;
  const span = wanted < 2 ? depth : partOf(depth, wanted, 256);
  return { splits: Math.ceil(depth / span), span };
}

export function planOf({ factors: [a, b], epilogue }: Product): Plan {
  const [first, ...others] = [...epilogue.outputs, ...epilogue.inputs];
  const { shape, walks: [ofFirst, ...walks] } = planProduct(first, a, b, others);
  const [rows, columns, depth] = shape.slice(-3);
  const isReduction = rows === 1 || columns === 1 || rows * columns <= TINY_RESULTS;
  const cut = isReduction ? { splits: 1, span: depth } : splitsOf(shape);
  return { shape, walks: walks.toSpliced(2, 0, ofFirst), isReduction, ...cut };
}

export function storeIn(output: CpuView): Epilogue<CpuView> {
  return { outputs: [output], inputs: [], append: (_, sum) => [sum] };
}

/** An epilogue as a job, whose program first loads a product. `inputs` are its other inputs. */
export function jobOf({ inputs, outputs, append }: Epilogue<CpuView>, dtype: DType): Job<CpuView> {
  const program = new Program();
  return { program, inputs, outputs, results: append(program, program.input(dtype)) };
}

/** Over a product's axes, where the results of each split lie in row-major order, and after the last split's. */
function walkOfSplits(shape: Shape, step: number): Walk {
  return { offset: 0, strides: [...rowMajorStrides(shape.slice(0, -1)), step] };
}

/** The reduction along the last axis that ends a product: of the factors, or else of the `sums` of its splits. */
export function reductionOf({ factors, epilogue }: Product, plan: Plan, sums?: CpuView): Job<CpuView> {
  const { walks, splits } = plan, [{ dtype }] = factors, program = new Program();
  const shape = sums ? plan.shape.with(-1, splits) : plan.shape;
  const lay = ({ storage, dtype, offset }: CpuView, { strides }: Walk): CpuView =>
    viewOver(storage, dtype, { shape, offset, strides });
  const views = [...factors, ...epilogue.outputs, ...epilogue.inputs].map((view, i) => lay(view, walks[i]));
  const outputs = views.splice(2, epilogue.outputs.length);
  if (sums) views.splice(0, 2, lay(sums, walkOfSplits(shape, sums.shape[1])));
  const term = sums
    ? program.input(sums.dtype)
    : program.apply(PRODUCT, factors.map(() => program.input(dtype)), totalDType(dtype));
  return {
    program,
    inputs: views,
    outputs,
    results: epilogue.append(program, program.reduce(total, term, dtype)),
  };
}

function reduce({ program, inputs, results, outputs }: Job<CpuView>): void {
  const [{ shape }] = inputs;
  runReduceProgram(program, { shape, axes: [shape.length - 1] }, inputs, results, outputs);
}

/** `job` is the epilogue's. */
export function multiply(product: Product, plan: Plan, job: Job<CpuView>): void {
  const { shape, walks, splits, span, patches } = plan, { factors } = product, [{ dtype, storage }] = factors;
  if (plan.isReduction) return reduce(reductionOf(product, plan));
  if (splits === 1) return multiplyInTiles(plan, factors, job, span, 0, patches);
  withTemporaries(storage.backend, (temporary) => {
    const results = sizeOf(shape.slice(0, -1)), sums = temporary(totalDType(dtype), [splits, results]);
    const iteration = { shape, walks: [walks[0], walks[1], walkOfSplits(shape, 0)] };
    multiplyInTiles(iteration, factors, jobOf(storeIn(sums), sums.dtype), span, results, patches);
    reduce(reductionOf(product, plan, sums));
  });
}
