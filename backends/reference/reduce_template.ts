// The one reduction loop. Like the elementwise one, it is copied for each function and dtype.
import { type DType, isBigInteger } from "../../dispatch/dtype.ts";
import type { Elements } from "../../dispatch/typed_arrays.ts";
import { loaderOf, type Value } from "./elements.ts";
import { instantiate } from "./instantiate.ts";
import { declareWords, readWords, wordsOf } from "./words.ts";

/**
 * Takes an element into what has been gathered so far. A search instead says whether the element beats it.
 * The dtype decides the arguments' types. It may go on to take a 64-bit element's two words.
 */
export type Fold = (gathered: never, element: never, ...words: never[]) => Value | boolean;

/** What a loop is made from. */
export interface Folding {
  readonly fold: Fold;
  /** The type of what is gathered. */
  readonly gathers: DType;
  /** Whether `fold` only says if an element beats the best so far. */
  readonly searches?: boolean;
  /** Whether `fold` adds numbers. Elements are then summed in fours, so that each need not wait for the last. */
  readonly adds?: boolean;
}

/** What some neighbouring results have gathered. Only a search keeps indices. */
export interface Gathered {
  readonly values: Elements;
  readonly indices: Int32Array;
}

/** `length` elements of an array, from `at` on. `index` is the first one's place along the reduced axes. */
type Loop = (
  gathered: Gathered,
  array: Elements,
  at: number,
  step: number,
  length: number,
  index: number,
  slot: number,
) => void;

export interface ReduceLoops {
  /** The elements all belong to the result at `slot`. */
  readonly along: Loop;
  /** Each element belongs to the next result, from the first on. */
  readonly across: Loop;
}

function source({ fold, gathers, searches, adds }: Folding, dtype: DType): string {
  const takesWords = fold.length > 2;
  const declare = takesWords ? declareWords("array", dtype) : "";
  function each(value: string, slot: string, index: string): string {
    const words = takesWords ? readWords("array", dtype, "at") : [];
    const call = `fold(${[value, "element", ...words].join(", ")})`;
    return `${declare}
      for (let i = 0, end = length | 0; i < end; i++, at = at + step | 0) {
        const element = load(array[at]);
        ${searches ? `if (${call}) ${value} = element, indices[${slot}] = ${index}` : `${value} = ${call}`};
      }`;
  }
  const next = (k: number): string => `load(array[at + ${k} * step | 0])`;
  const inFours = `for (; length >= 4; length -= 4, at = at + 4 * step | 0) {
    value = fold(value, (${next(0)} + ${next(1)}) + (${next(2)} + ${next(3)}));
  }`;
  // A bigint in a variable that the loop carries would live on the heap.
  const along = isBigInteger(gathers)
    ? each("values[slot]", "slot", "index + i")
    : `let value = values[slot]; ${adds ? inFours : ""} ${
      each("value", "slot", "index + i")
    } values[slot] = value;`;
  return `"use strict";
    const fold = givenFold, load = givenLoad;
    return {
      along({ values, indices }, array, at, step, length, index, slot) { ${along} },
      across({ values, indices }, array, at, step, length, index) { ${each("values[i]", "i", "index")} },
    };`;
}

/** The same loops without generated code. */
function sharedLoops({ fold, searches }: Folding, dtype: DType): ReduceLoops {
  const load = loaderOf(dtype);
  const loop = (along: boolean): Loop => ({ values, indices }, array, at, step, length, index, only) => {
    for (let i = 0; i < length; i++) {
      const slot = along ? only : i, element = load(array[at + i * step] as never);
      const words = fold.length > 2 ? wordsOf([element]) : [];
      const folded = fold(values[slot] as never, element as never, ...words as never[]);
      if (!searches) values[slot] = folded as Value;
      else if (folded) [values[slot], indices[slot]] = [element, along ? index + i : index];
    }
  };
  return { along: loop(true), across: loop(false) };
}

const copies = new WeakMap<Fold, Map<DType, ReduceLoops>>();

export function reduceLoops(folding: Folding, dtype: DType): ReduceLoops {
  const { fold } = folding;
  if (!copies.has(fold)) copies.set(fold, new Map());
  const byDType = copies.get(fold)!;
  if (!byDType.has(dtype)) {
    const own = instantiate<ReduceLoops>(source(folding, dtype), {
      givenFold: fold,
      givenLoad: loaderOf(dtype),
    });
    byDType.set(dtype, own ?? sharedLoops(folding, dtype));
  }
  return byDType.get(dtype)!;
}
