// The one elementwise loop. V8 specialises a function for the arrays and callbacks that it has seen, so a
// loop shared by many ops is many times slower than a hand-written one. Each op, dtype and form gets its own
// copy.
import { type DType, isBigInteger } from "../../dispatch/dtype.ts";
import type { Elements } from "../../dispatch/typed_arrays.ts";
import { type Converter, loaderOf, storerOf, type Value } from "./elements.ts";
import { instantiate } from "./instantiate.ts";
import { declareWords, readWords, wordsOf } from "./words.ts";

/**
 * Computes one element from one to three. The operands' dtypes decide its arguments' types. After them it may
 * take the high and the low word of each one that is a 64-bit integer.
 */
export interface ScalarFunction {
  (...operands: never[]): Value | boolean;
  /** Operands that pass `test` go to another function, so that V8 never sees them in this one. */
  readonly rare?: { readonly test: ScalarFunction; readonly compute: ScalarFunction };
}

/** A two-dimensional part of an iteration. Each list has the output's entry, then the inputs'. */
export interface Block {
  readonly rows: number;
  readonly columns: number;
  readonly arrays: readonly Elements[];
  readonly offsets: readonly number[];
  readonly rowStrides: readonly number[];
  readonly columnStrides: readonly number[];
}

export type Loop = (block: Block) => void;

/** How an operand moves along a row. */
export type Step = "fixed" | "unit" | "strided";

function loopSource(
  dtypes: readonly DType[],
  steps: readonly Step[],
  takesWords: boolean,
  hasRare: boolean,
): string {
  const lines = (line: (k: number) => string): string => steps.map((_, k) => line(k)).join("\n");
  const hasWords = (k: number): boolean => takesWords && k > 0;
  const inputs = steps.map((_, k) => k).slice(1);
  /** A row's loop, given where each operand that moves has its element. */
  function loop(range: string, moving: (k: number) => string): string {
    const at = (k: number): string => steps[k] === "fixed" ? `at${k}` : moving(k);
    // A bigint is read again for each element: held across the loop, it would live on the heap.
    const reads = [
      ...inputs.map((k) => ({ k, source: `convert${k}(array${k}[${at(k)}])` })),
      ...inputs.filter(hasWords).flatMap((k) =>
        readWords(`array${k}`, dtypes[k], at(k)).map((source) => ({ k, source }))
      ),
    ].map(({ k, source }, n) => ({
      name: `value${n}`,
      source,
      hoisted: steps[k] === "fixed" && !isBigInteger(dtypes[k]),
    }));
    const args = reads.map(({ name, source, hoisted }) => hoisted ? name : source).join(", ");
    const store = (compute: string): string => `array0[${at(0)}] = convert0(${compute}(${args}));`;
    const statement = hasRare
      ? `if (isRare(${args})) ${store("computeRare")} else ${store("compute")}`
      : store("compute");
    const hoists = reads.map(({ name, source, hoisted }) => hoisted ? `const ${name} = ${source};` : "").join(
      "",
    );
    return `{ ${hoists} for (let ${range}; i < end; i++) ${statement} }`;
  }
  const apart = loop(
    "i = 0, end = columns | 0",
    (k) => `at${k} + ${steps[k] === "unit" ? "i" : `Math.imul(i, step${k})`} | 0`,
  );
  // Operands that start at the same place share one index, which saves an addition for each.
  const together = ["true", ...inputs.filter((k) => steps[k] === "unit").map((k) => `at${k} === at0`)].join(
    " && ",
  );
  const row = steps[0] !== "unit" || steps.includes("strided")
    ? apart
    : `if (${together}) ${loop("i = at0, end = at0 + columns | 0", () => "i")} else ${apart}`;
  return `"use strict";
    const compute = scalarFunction, isRare = compute.rare?.test, computeRare = compute.rare?.compute;
    ${lines((k) => `const convert${k} = converters[${k}];`)}
    return function elementwiseLoop({ rows, columns, arrays, offsets, rowStrides, columnStrides }) {
      ${lines((k) => `const array${k} = arrays[${k}], step${k} = columnStrides[${k}];`)}
      ${lines((k) => hasWords(k) ? declareWords(`array${k}`, dtypes[k]) : "")}
      for (let row = 0; row < rows; row++) {
        ${lines((k) => `const at${k} = offsets[${k}] + row * rowStrides[${k}] | 0;`)}
        ${row}
      }
    };`;
}

/** The same loop without generated code. */
function sharedLoop(compute: ScalarFunction, converters: readonly Converter[], takesWords: boolean): Loop {
  return ({ rows, columns, arrays, offsets, rowStrides, columnStrides }) => {
    const place = (k: number, row: number, i: number): number =>
      offsets[k] + row * rowStrides[k] + i * columnStrides[k];
    for (let row = 0; row < rows; row++) {
      for (let i = 0; i < columns; i++) {
        const args: Value[] = [];
        for (let k = 1; k < arrays.length; k++) {
          args.push(converters[k](arrays[k][place(k, row, i)] as never));
        }
        if (takesWords) args.push(...wordsOf(args));
        const chosen = compute.rare?.test(...args as never[]) ? compute.rare.compute : compute;
        arrays[0][place(0, row, i)] = converters[0](chosen(...args as never[]) as never);
      }
    }
  };
}

/** A new copy of the loop. `dtypes` and `steps` have the output's entry, then the inputs'. */
export function instantiateLoop(
  compute: ScalarFunction,
  dtypes: readonly DType[],
  steps: readonly Step[],
): Loop {
  const converters = dtypes.map((dtype, k) => k === 0 ? storerOf(dtype) : loaderOf(dtype));
  const takesWords = (compute.rare?.test ?? compute).length >= dtypes.length;
  return instantiate<Loop>(loopSource(dtypes, steps, takesWords, "rare" in compute), {
    scalarFunction: compute,
    converters,
  }) ??
    sharedLoop(compute, converters, takesWords);
}
