// Writes the body of one Wasm function: statements are appended to the open block.
import { assert } from "../../../dispatch/errors.ts";
import { type Code, Expression, int, literal, type Term, type ValueType } from "./expression.ts";
import { unsigned } from "./opcodes.ts";

/** A function of two i32 parameters, without a result. */
export interface FunctionBody {
  /** The parameters' types, then the other locals'. */
  readonly locals: readonly ValueType[];
  readonly code: Code;
}

interface Writer {
  readonly locals: ValueType[];
  /** One for each enclosing block, the innermost last. */
  readonly labels: object[];
  open: Code[];
}

let writer: Writer | undefined;

function current(): Writer {
  assert(writer, "a function to be open");
  return writer;
}

export function emit(...code: Code[]): void {
  current().open.push(code);
}

export class Local extends Expression {
  readonly #index: number[];

  constructor(type: ValueType) {
    const index = unsigned(current().locals.push(type) - 1);
    super(type, [0x20, index]);
    this.#index = index;
  }

  set(value: Term): void {
    emit(literal(this.type, value).code, 0x21, this.#index);
  }

  increase(step: Term): void {
    this.set(this.add(step));
  }
}

/** Computes a value now. A literal is an i32. */
export function local(value: Term): Local {
  const variable = new Local(int(value).type);
  variable.set(value);
  return variable;
}

export function writeFunction(write: (first: Local, second: Local) => void): FunctionBody {
  const { locals, open: code } = writer = { locals: [], labels: [], open: [] };
  try {
    write(new Local("i32"), new Local("i32"));
    return { locals, code };
  } finally {
    writer = undefined;
  }
}

let sites = 0;

/** A place in the code to which more can be added later, such as work that a loop below it need not repeat. */
export class Site {
  readonly #code: Code[] = [];
  /** Of two sites that both lead to some code, the later has the larger number. */
  readonly order: number = sites++;

  constructor() {
    current().open.push(this.#code);
  }

  append<R>(write: () => R): R {
    const own = current(), outer = own.open;
    own.open = this.#code;
    try {
      return write();
    } finally {
      own.open = outer;
    }
  }
}

function nested(opening: Code, write: (label: object) => void): void {
  const { labels } = current(), label = {};
  emit(opening, 0x40);
  labels.push(label);
  write(label);
  labels.pop();
  emit(0x0b);
}

function branchIf(condition: Expression, label: object): void {
  const { labels } = current();
  emit(condition.code, 0x0d, unsigned(labels.length - 1 - labels.indexOf(label)));
}

function branch(opening: Code, then: () => void, otherwise?: () => void): void {
  nested([opening, 0x04], () => {
    then();
    if (!otherwise) return;
    emit(0x05);
    otherwise();
  });
}

export function when(condition: Expression, then: () => void, otherwise?: () => void): void {
  branch(condition.code, then, otherwise);
}

/** The engine keeps `then` out of the way, and gives the registers to the usual path. */
export function rarely(condition: Expression, then: () => void, otherwise?: () => void): void {
  branch([condition.code, "unlikely"], then, otherwise);
}

/** Repeats the body while the condition that it returns holds. `exitIf` leaves it sooner. */
export function doWhile(body: (exitIf: (condition: Expression) => void) => Expression): void {
  nested(
    0x02,
    (end) => nested(0x03, (start) => branchIf(body((condition) => branchIf(condition, end)), start)),
  );
}

/** Counts from `start` to below `end`, which is computed once. */
export function forRange(start: Term, end: Term, step: Term, body: (index: Local) => void): void {
  const index = local(start), limit = local(end);
  when(index.lt(limit), () =>
    doWhile(() => {
      body(index);
      index.increase(step);
      return index.lt(limit);
    }));
}
