// Moves vectors from and to memory, in any layout.
import { type DType, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { type Expression, int, type Term } from "../wasm/expression.ts";
import { forRange, local, rarely, type Site } from "../wasm/function.ts";
import {
  load,
  loadFirstLane,
  loadLane,
  loadRegister,
  loadSplat,
  store,
  storeLane,
  storeRegister,
} from "../wasm/memory.ts";
import { convert } from "./conversions.ts";
import { Variable } from "./variable.ts";
import { bitsOf, registerCount, settle, times, uniformOf, type Vector, vectorOf } from "./vector.ts";

/** How an operand moves from one lane to the next. */
export type Movement = "unit" | "fixed" | "strided";

export function movementOf(stride: number): Movement {
  return stride === 1 ? "unit" : stride === 0 ? "fixed" : "strided";
}

/** The elements of one operand that a kernel's lanes take. */
export interface Run {
  readonly dtype: DType;
  readonly movement: Movement;
  /** Of the first. */
  readonly address: Expression;
  /** A constant to add to the address of a dense run, which the instructions do at no cost. */
  readonly offset?: number;
  /** In bytes. Only a strided run needs it. */
  readonly stride?: Term;
}

/** Says that a row may end within the lanes. */
export interface Tail {
  /** The elements from the first lane's to the end. */
  readonly left: Expression;
  /** `STAGING_BYTES` of the thread's own. */
  readonly staging: Expression;
}

export const MAX_LANES = 32, STAGING_BYTES = 8 * MAX_LANES;

export function denseRun(dtype: DType, address: Expression): Run {
  return { dtype, movement: "unit", address };
}

/** A bool is a byte in memory, and a mask in registers. */
function storedDType(dtype: DType): DType {
  return dtype === "bool" ? "uint8" : dtype;
}

export function strideOf({ dtype, movement, stride }: Run): Term {
  return movement === "unit" ? bitsOf(dtype) / 8 : movement === "fixed" ? 0 : stride!;
}

function loadAll(run: Run, lanes: number): Vector {
  const { movement, address, offset = 0 } = run,
    dtype = storedDType(run.dtype),
    bits = bitsOf(dtype),
    each = 128 / bits;
  if (movement === "fixed") return uniformOf(dtype, lanes, loadSplat(bits, address));
  const count = registerCount(lanes, bits);
  if (movement === "unit") {
    if (lanes * bits <= 64) return vectorOf(dtype, lanes, [loadFirstLane(lanes * bits, address, offset)]);
    return vectorOf(dtype, lanes, times(count, (i) => loadRegister(address, offset + 16 * i)));
  }
  const at = local(address);
  return vectorOf(
    dtype,
    lanes,
    times(count, (i) => {
      const register = local(loadSplat(bits, at));
      for (let lane = 1; lane < Math.min(each, lanes - i * each); lane++) {
        at.increase(run.stride!);
        register.set(loadLane(bits, at, register, lane));
      }
      at.increase(run.stride!);
      return register;
    }),
  );
}

function storeAll(run: Run, { lanes, bits, registers }: Vector): void {
  if (run.movement === "unit") {
    const { offset = 0 } = run;
    if (lanes * bits > 64) {
      registers.forEach((register, i) => storeRegister(run.address, register, offset + 16 * i));
    } else storeLane(lanes * bits, run.address.add(offset), registers[0], 0);
    return;
  }
  const at = local(run.address), each = 128 / bits;
  for (let lane = 0; lane < lanes; lane++) {
    storeLane(bits, at, registers[Math.floor(lane / each)], lane % each);
    at.increase(run.stride!);
  }
}

function copyElements(from: Run, to: Run, count: Expression): void {
  const bits = UNSIGNED_OF_WIDTH[bitsOf(from.dtype) / 8];
  forRange(
    0,
    count,
    1,
    (i) =>
      store(bits, to.address.add(i.mul(strideOf(to))), load(bits, from.address.add(i.mul(strideOf(from))))),
  );
}

/** The lanes past the end of a row get any values. Neighbours are simply read on: the arena has room after its end. */
export function loadVector(run: Run, lanes: number, tail?: Tail): Vector {
  let stored: Vector;
  if (tail && run.movement === "strided") {
    const variable = new Variable(storedDType(run.dtype), lanes), staged = denseRun(run.dtype, tail.staging);
    rarely(tail.left.lt(lanes), () => {
      copyElements(run, staged, tail.left);
      variable.set(loadAll(staged, lanes));
    }, () => variable.set(loadAll(run, lanes)));
    stored = variable.get();
  } else stored = settle(loadAll(run, lanes));
  return run.dtype === "bool" ? settle({ ...convert(stored, "bool"), uniform: stored.uniform }) : stored;
}

/** One element, which is no bool, from each address. */
export function gatherVector(dtype: DType, addresses: readonly Expression[]): Vector {
  const bits = bitsOf(dtype), each = 128 / bits, lanes = addresses.length;
  const registers = times(
    registerCount(lanes, bits),
    (i) =>
      addresses.slice(i * each + 1, (i + 1) * each).reduce(
        (register, at, lane) => loadLane(bits, at, register, lane + 1),
        loadSplat(bits, addresses[i * each]),
      ),
  );
  return settle(vectorOf(dtype, lanes, registers));
}

/** Loads an element that stays the same from `site` on. */
export function loadFixed(dtype: DType, address: Expression, lanes: number, site: Site): Vector {
  return { ...site.append(() => loadVector({ dtype, movement: "fixed", address }, lanes)), site };
}

export function storeVector(run: Run, vector: Vector, tail?: Tail): void {
  const stored = settle(run.dtype === "bool" ? convert(vector, "uint8") : vector);
  if (!tail) return storeAll(run, stored);
  rarely(tail.left.lt(vector.lanes), () => {
    const staged = denseRun(run.dtype, tail.staging);
    storeAll(staged, stored);
    copyElements(staged, run, tail.left);
  }, () => storeAll(run, stored));
}

export function storeFirstLane(dtype: DType, address: Expression, vector: Vector): void {
  const stored = settle(dtype === "bool" ? convert(vector, "uint8") : vector);
  storeAll({ dtype, movement: "strided", address, stride: 0 }, { ...stored, lanes: 1 });
}

/**
 * Goes along `count` elements of some runs, a vector at a time. `body` gets the runs as they then stand, and the
 * number of the first lane's element.
 */
export function eachVector(
  runs: readonly Run[],
  { lanes, count, staging }: { lanes: number; count: Term; staging: Expression },
  body: (runs: readonly Run[], tail: Tail, first: Expression) => void,
): void {
  const end = local(count), addresses = runs.map(({ address }) => local(address));
  const moving = runs.map((run, i) => ({ ...run, address: addresses[i] }));
  forRange(0, end, lanes, (first) => {
    body(moving, { left: end.sub(first), staging }, first);
    runs.forEach((run, i) =>
      run.movement !== "fixed" && addresses[i].increase(int(strideOf(run)).mul(lanes))
    );
  });
}

/** Copies `count` neighbouring elements. */
export function copyRow(
  dtype: DType,
  to: Expression,
  from: Expression,
  { count, staging }: { count: Term; staging: Expression },
): void {
  const lanes = 128 / Math.min(bitsOf(dtype), 32);
  eachVector(
    [denseRun(dtype, to), denseRun(dtype, from)],
    { lanes, count, staging },
    ([to, from], tail) => storeVector(to, loadVector(from, lanes), tail),
  );
}
