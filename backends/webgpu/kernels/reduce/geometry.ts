// Shares a reduction's work out among threads and workgroups.
import { WORKGROUP_SIZE } from "../define.ts";
import type { Geometry, ReduceForm } from "./form.ts";

/** Enough to keep a large GPU's memory busy, since each thread has several loads in flight. */
const BUSY_THREADS = 2 ** 17;
const BUSY_WORKGROUPS = BUSY_THREADS / WORKGROUP_SIZE;
/** This many neighbouring threads should read neighbouring memory. */
const COALESCED_THREADS = 32;
/** With fewer, they would use only a part of the 32 bytes that memory gives at a time. */
const SECTOR_THREADS = 2;
/** This many rounds take about as long as a dispatch. */
const MAX_UNSPLIT_ROUNDS = 8;
/** A split has at least this many rounds, to be worth its block stage and the second dispatch. */
const MIN_SPLIT_ROUNDS = 4;

/** In a resident kernel a thread holds at most this many elements, so a row of 8,192 fits a workgroup. */
export const HELD_ELEMENTS = 32;
/** A shader is written out for each element that a thread holds, so fewer compile sooner. */
const FEW_HELD = 4;
/** Up to this size a kernel is over before the merges that more threads make could matter. */
export const SMALL_SIZE = 2 ** 21;

/** A large kernel whose code for one element is longer holds half as many, or it would be slow to compile. */
const LIGHT_SIZE = 100;
/** More threads than this spend longer on merging than on their elements. */
const MAX_RESIDENT_THREADS = 512;

/** How a resident kernel holds `size` elements in rows of `length`: so many in each of a workgroup's threads. */
export function holding(
  size: number,
  length: number,
  codeSize: () => number,
  maxThreads: number,
): { held: number; threads: number } {
  const least = size <= SMALL_SIZE ? FEW_HELD : codeSize() > LIGHT_SIZE ? HELD_ELEMENTS / 2 : HELD_ELEMENTS;
  const most = maxThreads < MAX_RESIDENT_THREADS ? WORKGROUP_SIZE : MAX_RESIDENT_THREADS;
  const held = Math.max(least, powerOfTwoAbove(length / most));
  return { held, threads: Math.max(WORKGROUP_SIZE, powerOfTwoAbove(length / held)) };
}

/** No thread makes more rounds over elements than this. The last merge may make twice as many. */
export const MAX_ROUNDS = 64;

function powerOfTwoAbove(count: number): number {
  return count <= 1 ? 1 : 2 ** Math.ceil(Math.log2(count));
}

function threadsAcross({ columns, lanes }: ReduceForm, results: number): number {
  return Math.ceil(results / (columns ? lanes : 1));
}

function geometryOf(form: ReduceForm, results: number, turns: number, wanted: number): Geometry {
  const along = Math.min(form.threads, powerOfTwoAbove(Math.min(wanted, turns)));
  const blocks = Math.ceil(threadsAcross(form, results) * along / form.threads);
  return { along, blocks, splits: 1, rounds: Math.ceil(turns / along) };
}

function threadsAlong(form: ReduceForm, results: number): number {
  const across = threadsAcross(form, results), toBeBusy = BUSY_THREADS / across;
  if (form.resident) return form.threads;
  if (!form.columns) return Math.max(COALESCED_THREADS, toBeBusy);
  return Math.min(toBeBusy, WORKGROUP_SIZE / Math.min(powerOfTwoAbove(across), COALESCED_THREADS));
}

/** For the dispatch that reads the elements: `length` of them for each of `results`. */
export function firstGeometry(
  form: ReduceForm,
  results: number,
  length: number,
  maxRounds: number,
): Geometry {
  const turns = Math.ceil(length / (form.runs * (form.columns ? 1 : form.lanes)));
  const whole = geometryOf(form, results, turns, threadsAlong(form, results));
  if (form.resident) return whole;
  const idle = whole.blocks < BUSY_WORKGROUPS / 4;
  if (idle && whole.rounds > MIN_SPLIT_ROUNDS) {
    // More threads for each result make more and narrower workgroups, which may do without a second dispatch.
    const most = form.columns ? Math.max(whole.along, WORKGROUP_SIZE / SECTOR_THREADS) : WORKGROUP_SIZE;
    let narrow = geometryOf(
      form,
      results,
      turns,
      Math.min(most, turns / (form.columns ? 1 : MIN_SPLIT_ROUNDS)),
    );
    if (narrow.blocks < BUSY_WORKGROUPS / 4 && narrow.rounds > MIN_SPLIT_ROUNDS) {
      narrow = geometryOf(form, results, turns, WORKGROUP_SIZE);
    }
    if (narrow.rounds <= Math.min(maxRounds, MAX_UNSPLIT_ROUNDS)) return narrow;
  }
  const toBeBusy = Math.max(MIN_SPLIT_ROUNDS, Math.ceil(whole.rounds * whole.blocks / BUSY_WORKGROUPS));
  const rounds = Math.min(whole.rounds, maxRounds, idle ? toBeBusy : Infinity);
  return { ...whole, rounds, splits: Math.ceil(whole.rounds / rounds) };
}

/** For the dispatch that merges `partials` states of each result. */
export function finalGeometry(form: ReduceForm, results: number, partials: number): Geometry {
  const wanted = Math.max(BUSY_THREADS / 4 / threadsAcross(form, results), partials / MAX_ROUNDS);
  return geometryOf(form, results, partials, wanted);
}
