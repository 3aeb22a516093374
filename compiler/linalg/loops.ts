// The loops that several routines share.
import { forRange, range, when } from "../ir/control.ts";
import type { Arg, Value } from "../ir/value.ts";
import { Element, elementVariable } from "./element.ts";
import type { Team } from "./machine.ts";
import type { Sheet } from "./sheet.ts";

/** Several sums in one pass. */
export function sumsOf(
  team: Team,
  zeros: Element[],
  start: Arg,
  end: Arg,
  terms: (i: Value) => Element[],
): Element[] {
  const add = (a: Value[], b: Value[]): Value[] => a.map((part, i) => part.fastAdd(b[i]));
  const flat = (elements: Element[]): Value[] => elements.flatMap(({ parts }) => parts);
  const sums = team.fold(start, end, flat(zeros), (i) => flat(terms(i)), add);
  return zeros.map(({ parts }) => new Element(sums.splice(0, parts.length)));
}

export function sumOf(team: Team, zero: Element, start: Arg, end: Arg, term: (i: Value) => Element): Element {
  return sumsOf(team, [zero], start, end, (i) => [term(i)])[0];
}

export function realSumOf(team: Team, zero: Value, start: Arg, end: Arg, term: (i: Value) => Value): Value {
  return sumOf(team, new Element([zero]), start, end, (i) => new Element([term(i)])).re;
}

/** One thread takes `count` terms off a value, in order. */
export function lessTerms(team: Team, value: Element, count: Value, term: (k: Value) => Element): Element {
  const { unrolled } = team, rest = elementVariable(value), whole = count.and(-unrolled);
  const take = (first: Value, length: number): void =>
    rest.set(range(length).reduce((x, i) => x.sub(term(first.add(i))), rest.get()));
  forRange(0, whole, unrolled, (first) => take(first, unrolled));
  for (let length = unrolled / 2; length >= 1; length /= 2) {
    when(count.and(length).ne(0), () => take(count.and(-2 * length), length));
  }
  return rest.get();
}

/** Visits so many rows and columns in the order of `followed`'s memory. */
export function eachCell(
  team: Team,
  followed: Sheet,
  rows: Arg,
  columns: Arg,
  visit: (row: Value, column: Value) => void,
): void {
  if (followed.layout.alongRows) team.across(0, rows, (i) => team.along(0, columns, (j) => visit(i, j)));
  else team.across(0, columns, (j) => team.along(0, rows, (i) => visit(i, j)));
}

/** Between a tile and a buffer, in the buffer's order. */
export function copyCells(team: Team, from: Sheet, to: Sheet, rows: Arg, columns: Arg): void {
  eachCell(
    team,
    from.memory === team.tile.memory ? to : from,
    rows,
    columns,
    (i, j) => to.set(i, j, from.get(i, j)),
  );
}
