// Reads the subscripts of `einsum`, and checks them against the operands' shapes.
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import type { Shape } from "../../dispatch/layout.ts";

/** One for each axis: a letter, or for an axis under "..." its distance from the last of those, in digits. */
export type Labels = readonly string[];

export interface Subscripts {
  readonly inputs: readonly Labels[];
  readonly output: Labels;
  /** After broadcasting. */
  readonly lengths: ReadonlyMap<string, number>;
}

/** The letters before "..." and, if it is there, those after it. */
function readTerm(term: string): string[] {
  if (/^[a-z]*(\.\.\.[a-z]*)?$/i.test(term)) return term.split("...");
  throw rangeError(`subscripts ${show(term)} must be letters, with at most one "..."`);
}

function labelsOf([before, after = ""]: string[], unnamed: number): Labels {
  return [...before, ...Array.from({ length: unnamed }, (_, i) => `${unnamed - 1 - i}`), ...after];
}

function inputLabels(term: string, shape: Shape): Labels {
  const parts = readTerm(term), unnamed = shape.length - parts.join("").length;
  if (unnamed < 0 || unnamed > 0 && parts.length === 1) {
    throw rangeError(`subscripts ${show(term)} do not suit shape ${show(shape)}`);
  }
  return labelsOf(parts, unnamed);
}

function lengthsOf(inputs: readonly Labels[], shapes: readonly Shape[]): Map<string, number> {
  const lengths = new Map<string, number>();
  inputs.forEach((labels, i) =>
    labels.forEach((label, axis) => {
      const own = shapes[i][axis], first = shapes[i][labels.indexOf(label)], known = lengths.get(label) ?? 1;
      // A diagonal does not broadcast.
      const other = own !== first ? first : own === 1 || known === 1 ? own : known;
      if (other !== own) {
        throw rangeError(`${show(/\d/.test(label) ? "..." : label)} stands for lengths ${other} and ${own}`);
      }
      if (known === 1) lengths.set(label, own);
    })
  );
  return lengths;
}

/** Without a term, the output has the axes under "..." and then the letters that occur once, in order. */
function outputLabels(term: string | undefined, used: Labels): Labels {
  const letters = used.filter((label) => !/\d/.test(label)),
    unnamed = new Set(used).size - new Set(letters).size;
  if (term === undefined) {
    const once = letters.filter((label) => letters.indexOf(label) === letters.lastIndexOf(label));
    return labelsOf(["", once.sort().join("")], unnamed);
  }
  const parts = readTerm(term), labels = labelsOf(parts, unnamed);
  if (unnamed > 0 && parts.length === 1) {
    throw rangeError(`the output needs "...", as the operands have axes under it`);
  }
  labels.forEach((label, axis) => {
    if (!used.includes(label)) throw rangeError(`the output's label ${show(label)} is in no operand`);
    if (labels.indexOf(label) < axis) throw rangeError(`the output has label ${show(label)} twice`);
  });
  return labels;
}

export function readSubscripts(spec: unknown, shapes: readonly Shape[]): Subscripts {
  if (typeof spec !== "string") throw typeError(`the subscripts must be a string, not ${show(spec)}`);
  const [left, right, extra] = spec.replaceAll(" ", "").split("->"), terms = left.split(",");
  if (extra !== undefined) throw rangeError(`${show(spec)} has more than one "->"`);
  if (terms.length !== shapes.length) {
    throw rangeError(
      `${show(spec)} needs ${terms.length} operand${terms.length > 1 ? "s" : ""}, not ${shapes.length}`,
    );
  }
  const inputs = terms.map((term, i) => inputLabels(term, shapes[i]));
  return { inputs, output: outputLabels(right, inputs.flat()), lengths: lengthsOf(inputs, shapes) };
}
