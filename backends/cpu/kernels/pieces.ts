// Takes elementwise work through the arena a piece at a time, where its tensors are too large to lie there.
import { DTYPES, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { rowMajor, type Shape, sizeOf } from "../../../dispatch/layout.ts";
import type { Iteration, Walk } from "../../../dispatch/plan.ts";
import { STORED_ARRAYS } from "../../../dispatch/typed_arrays.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { CpuView } from "./define.ts";
import { withTemporaries } from "./temporaries.ts";

/** A piece stays in the last-level cache between its copy and its kernel. */
const PIECE_BYTES = 2 ** 22;
/** A shorter row is copied sooner element by element. */
const LONG_ROW = 64;

/** Halves the longest axis, so that a piece has long runs whichever way an operand lies. */
function* piecesOf({ shape, walks }: Iteration, most: number): Generator<Iteration> {
  if (sizeOf(shape) <= most) return yield { shape, walks };
  const axis = shape.indexOf(Math.max(...shape)), half = shape[axis] >> 1;
  yield* piecesOf({ shape: shape.with(axis, half), walks }, most);
  const later = walks.map(({ offset, strides }) => ({ offset: offset + half * strides[axis], strides }));
  yield* piecesOf({ shape: shape.with(axis, shape[axis] - half), walks: later }, most);
}

/** Stands for any array of unsigned integers. */
type Words = Uint32Array;

function wordsOf(cpu: Cpu, { dtype, storage }: CpuView): Words {
  const { buffer, byteOffset, length } = cpu.bytesOf(storage.memory), { bytes } = DTYPES[dtype];
  const Words = STORED_ARRAYS[UNSIGNED_OF_WIDTH[bytes]] as unknown as Uint32ArrayConstructor;
  return new Words(buffer, byteOffset, length / bytes);
}

function copy(shape: Shape, to: Words, toWalk: Walk, from: Words, fromWalk: Walk): void {
  const visit = (axis: number, at: number, source: number): void => {
    const length = shape[axis], step = toWalk.strides[axis], sourceStep = fromWalk.strides[axis];
    if (axis < shape.length - 1) {
      for (let i = 0; i < length; i++) visit(axis + 1, at + i * step, source + i * sourceStep);
    } else if (step === 1 && sourceStep === 1 && length >= LONG_ROW) {
      to.set(from.subarray(source, source + length), at);
    } else for (let i = 0; i < length; i++) to[at + i * step] = from[source + i * sourceStep];
  };
  visit(0, toWalk.offset, fromWalk.offset);
}

/** Calls `work` on dense copies of each piece. The first `outputs` views are copied back. */
export function eachPiece(
  cpu: Cpu,
  views: readonly CpuView[],
  outputs: number,
  iteration: Iteration,
  work: (copies: readonly CpuView[], piece: Iteration) => void,
): void {
  const widest = Math.max(...views.map(({ dtype }) => DTYPES[dtype].bytes));
  // Half of the heap leaves room for padding.
  const most = Math.min(PIECE_BYTES, cpu.arena!.heap.capacity / 2 / views.length) / widest;
  for (const { shape, walks } of piecesOf(iteration, most)) {
    // What is broadcast is copied once.
    const shapes = walks.map(({ strides }) => shape.map((length, axis) => strides[axis] === 0 ? 1 : length));
    const packed = shapes.map((own) => ({
      offset: 0,
      strides: rowMajor(own).strides.map((stride, axis) => own[axis] === shape[axis] ? stride : 0),
    }));
    withTemporaries(cpu, (temporary) => {
      const copies = views.map(({ dtype }, i) => temporary(dtype, shapes[i]));
      cpu.admit(copies.map(({ storage }) => storage.memory));
      for (let i = outputs; i < views.length; i++) {
        copy(shapes[i], wordsOf(cpu, copies[i]), packed[i], wordsOf(cpu, views[i]), walks[i]);
      }
      work(copies, { shape, walks: packed });
      for (let i = 0; i < outputs; i++) {
        copy(shapes[i], wordsOf(cpu, views[i]), walks[i], wordsOf(cpu, copies[i]), packed[i]);
      }
    });
  }
}
