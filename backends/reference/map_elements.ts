import { planIteration } from "../../dispatch/plan.ts";
import { eachPosition, planTurn } from "../../dispatch/plan_moves.ts";
import type { Operand, View } from "../../dispatch/view.ts";
import { elementsOf, layoutOf } from "./elements.ts";
import { type Block, instantiateLoop, type Loop, type ScalarFunction, type Step } from "./loop_template.ts";

const loops = new WeakMap<ScalarFunction, Map<string, Loop>>();

/** The loop for operands of these dtypes and strides along a row, the output first. */
export function loopFor(
  compute: ScalarFunction,
  operands: readonly Pick<Operand, "dtype">[],
  strides: readonly number[],
): Loop {
  const steps = strides.map((stride): Step => stride === 0 ? "fixed" : stride === 1 ? "unit" : "strided");
  let key = "";
  for (let k = 0; k < operands.length; k++) key += operands[k].dtype + steps[k];
  let byForm = loops.get(compute);
  if (!byForm) loops.set(compute, byForm = new Map());
  let loop = byForm.get(key);
  if (!loop) byForm.set(key, loop = instantiateLoop(compute, operands.map(({ dtype }) => dtype), steps));
  return loop;
}

/** An input that runs across the output's rows keeps this many of its lines in cache, and so much of each. */
const TILE_COLUMNS = 64, TILE_ROWS = 64;

function loopInTiles(loop: Loop, block: Block): void {
  const { rows, columns, offsets, rowStrides, columnStrides } = block;
  const tile = { ...block, offsets: [...offsets] };
  for (let row = 0; row < rows; row += TILE_ROWS) {
    tile.rows = Math.min(TILE_ROWS, rows - row);
    for (let column = 0; column < columns; column += TILE_COLUMNS) {
      tile.columns = Math.min(TILE_COLUMNS, columns - column);
      for (let k = 0; k < offsets.length; k++) {
        tile.offsets[k] = offsets[k] + row * rowStrides[k] + column * columnStrides[k];
      }
      loop(tile);
    }
  }
}

/**
 * Fills `output`, which may have any strides, with `compute` of one to three inputs that broadcast to it.
 * Loops are cached by `compute`, so it must be the same function object on every call.
 */
export function mapElements(
  compute: ScalarFunction,
  inputs: readonly Operand<ArrayBuffer>[],
  output: View<ArrayBuffer>,
): void {
  if (output.shape.includes(0)) return;
  const operands = [output, ...inputs];
  const plain = planIteration(operands.map(layoutOf));
  const turned = plain.shape.at(-1)! > TILE_COLUMNS ? planTurn(plain) : undefined, plan = turned ?? plain;
  const { shape, walks } = plan, rowAxis = shape.length - 2, columnAxis = shape.length - 1;
  const block = {
    rows: rowAxis < 0 ? 1 : shape[rowAxis],
    columns: shape[columnAxis],
    arrays: operands.map(elementsOf),
    offsets: [] as readonly number[],
    rowStrides: walks.map(({ strides }) => rowAxis < 0 ? 0 : strides[rowAxis]),
    columnStrides: walks.map(({ strides }) => strides[columnAxis]),
  };
  const loop = loopFor(compute, operands, block.columnStrides);
  eachPosition(plan, rowAxis, (offsets) => {
    block.offsets = offsets;
    if (turned) loopInTiles(loop, block);
    else loop(block);
  });
}
