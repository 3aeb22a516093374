// Parses the Python literals that an .npy header is written in. It evaluates nothing.
import { rangeError, show } from "../dispatch/errors.ts";

/** A list is an array, an int is a number and a dict has string keys. */
export type Literal = string | number | boolean | null | Literal[] | Tuple | Map<string, Literal>;

export interface Tuple {
  readonly tuple: Literal[];
}

export function tupleItems(value: Literal | undefined): Literal[] | undefined {
  return typeof value === "object" && value !== null && "tuple" in value ? value.tuple : undefined;
}

/** Bounds the recursion. Only structured dtypes nest more than two deep. */
const MAX_DEPTH = 64;

const SPACE = /[ \t\r\n\f]*/y;
/** Escapes stay as written: they occur only in field names, which nothing here reads. */
const STRING = /[ub]?(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")/y;
/** Python 2 wrote its long integers with an L. */
const INTEGER = /[+-]?\d+L?/y;
const WORD = /True|False|None/y;

/** The value of the text of a header. Anything but one literal is a `RangeError`. */
export function parseLiteral(text: string): Literal {
  let at = 0;

  function fail(expected: string): never {
    const found = at < text.length ? show(text.slice(at, at + 20)) : "its end";
    throw rangeError(`the header is malformed: expected ${expected} at ${found}`);
  }

  function match(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const token = pattern.exec(text)?.[0];
    at += token?.length ?? 0;
    return token;
  }

  function take(symbol: string): boolean {
    match(SPACE);
    if (text[at] !== symbol) return false;
    at++;
    return true;
  }

  /** Reads items up to `close`, and says whether a comma came between or after them. */
  function each(close: string, readItem: () => void): boolean {
    let comma = false;
    while (!take(close)) {
      readItem();
      if (take(close)) break;
      comma = take(",") || fail(`"," or "${close}"`);
    }
    return comma;
  }

  function dict(depth: number): Map<string, Literal> {
    const entries = new Map<string, Literal>();
    each("}", () => {
      const key = value(depth);
      if (typeof key !== "string" || entries.has(key)) fail("a new string key to end");
      if (!take(":")) fail('":"');
      entries.set(key, value(depth));
    });
    return entries;
  }

  function atom(): Literal {
    const string = match(STRING);
    if (string) return string.slice(string.search(/['"]/) + 1, -1);
    const integer = match(INTEGER);
    if (integer) return Number(integer.replace("L", "")) + 0;
    const word = match(WORD) ?? fail("a value");
    return word === "None" ? null : word === "True";
  }

  function value(depth: number): Literal {
    if (depth > MAX_DEPTH) fail(`at most ${MAX_DEPTH} levels of nesting`);
    if (take("{")) return dict(depth + 1);
    const close = take("[") ? "]" : take("(") ? ")" : undefined;
    if (!close) return atom();
    const items: Literal[] = [], comma = each(close, () => items.push(value(depth + 1)));
    if (close === "]") return items;
    // Without a comma, parentheses only group.
    return items.length === 1 && !comma ? items[0] : { tuple: items };
  }

  const result = value(0);
  match(SPACE);
  return at === text.length ? result : fail("nothing more");
}
