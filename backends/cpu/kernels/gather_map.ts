// Picks elements by index and runs a program on each. It is a map whose first input is picked.
import { type DType, DTYPES, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { broadcastLayout, type Layout, reshapeLayout, type Shape } from "../../../dispatch/layout.ts";
import { planIteration } from "../../../dispatch/plan.ts";
import { Program } from "../../../compiler/program.ts";
import type { Demand, Epilogue, Take } from "../../../compiler/target.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { MAX_LANES, movementOf } from "../vector/access.ts";
import { type Expression, int } from "../wasm/expression.ts";
import { forRange, local } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { nsOf } from "./cost.ts";
import { type CpuView, DECLINED, defineKernel, type KernelBuilder } from "./define.ts";
import { loadIndex } from "./indices.ts";
import { declareMap, type MapForm, type WithScalars } from "./map.ts";
import { eachRow, rankOf, type RowPart, tile, type Tiled } from "./tiles.ts";

interface Form extends MapForm {
  readonly index: DType;
  /** Whether one index picks a whole row. */
  readonly byRows: boolean;
}

/** The views are the outputs, the source, the other inputs and the indices. */
interface Args extends Tiled, WithScalars {
  readonly length: number;
  readonly stride: number;
}

/** Single elements are picked so many at a time, into memory that stays in the cache. */
const PIECE = 256;
/** What picking adds to the time for one element. */
const PICK_NS = 1;

function build(k: KernelBuilder<Args>, form: Form): void {
  const { program, results, rank, index, byRows } = form, { dtypes, along } = declareMap(k, form);
  const { bytes } = DTYPES[program.steps[0].dtype], bits = UNSIGNED_OF_WIDTH[bytes], at = results.length;
  const length = k.int((args) => args.length), stride = k.int((args) => args.stride * bytes);
  eachRow(k, rank, [...dtypes, index], (all, count) => {
    const parts = all.slice(0, -1), source = parts[at], indices = all.at(-1)!;
    const from = local(source.address), pick = local(indices.address);
    const picked = (): Expression => from.add(loadIndex(k, index, pick, length, true).mul(stride));
    if (byRows) return along(parts.with(at, { ...source, address: local(picked()) }), count);
    forRange(0, count, PIECE, (first) => {
      const size = local(count.sub(first).min(PIECE));
      forRange(k.scratch, k.scratch.add(size.mul(bytes)), bytes, (to) => {
        store(bits, to, load(bits, picked()));
        from.increase(source.stride);
        pick.increase(indices.stride);
      });
      const piece = parts.map((part): RowPart => ({
        ...part,
        address: local(part.address.add(first.mul(part.stride))),
      }));
      along(piece.with(at, { ...source, address: k.scratch, stride: int(bytes) }), size);
    });
  });
}

const launch = defineKernel({ key: ({ key }: Form) => key, build });

/** Up to this length, rows are picked more quickly across than one by one. */
const TINY_ROW = 3;
const VECTOR_BYTES = 64;

/** A map of its own runs on from row to row. Joined, it leaves lanes idle at the end of each, which short rows feel. */
export function paysToJoin({ operands }: Demand, taken: Shape): boolean {
  const long = taken.filter((length) => length > 1), row = long.at(-1) ?? 1;
  const lanes = Math.min(MAX_LANES, VECTOR_BYTES / Math.max(...operands.map(({ bytes }) => bytes)));
  return long.length < 2 || row <= TINY_ROW || row === lanes || row >= 2 * lanes;
}

function reshapeAll(layouts: readonly Layout[], shape: Shape): Layout[] | undefined {
  const reshaped = layouts.map((layout) => reshapeLayout(layout, shape));
  return reshaped.every((layout) => layout !== undefined) ? reshaped : undefined;
}

/** It gives false for want of room or of a shape that suits all operands, and if an index is out of range. */
export function gatherThen(take: Take<CpuView>, { inputs, outputs, append }: Epilogue<CpuView>): boolean {
  const { source, indices, axis, shape } = take, at = outputs.length;
  const [start, picks] = [{ ...source, shape: source.shape.with(axis, 1) }, indices]
    .map((layout) => broadcastLayout(layout, shape));
  const given = [...outputs, start, ...inputs, picks];
  const layouts = reshapeAll(given, outputs[0].shape) ?? reshapeAll(given, shape);
  if (!layouts) return false;

  const program = new Program(), results = append(program, program.input(source.dtype));
  const whole = planIteration(layouts);
  const tiling = tile(whole, nsOf(program.steps) + (whole.walks.at(-1)!.strides.at(-1) === 0 ? 0 : PICK_NS));
  const movements = tiling.iteration.walks.map(({ strides }) => movementOf(strides.at(-1)!));
  const byRows = movements.pop() === "fixed", rank = rankOf(tiling), index = indices.dtype;
  if (!byRows) movements[at] = "unit";
  const key = [program.key, results.map(({ step }) => step), movements, rank, index, byRows].join(" ");
  const form = { key, program, results, movements, rank, hasScouts: false, index, byRows };
  const args = {
    ...tiling,
    views: [...outputs, source, ...inputs, indices],
    scalars: program.scalars,
    length: source.shape[axis],
    stride: source.strides[axis],
  };
  try {
    return !launch(source.storage.backend as Cpu, form, args, tiling.share.tasks);
  } catch (error) {
    if (error !== DECLINED) throw error;
    return false;
  }
}
