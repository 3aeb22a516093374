// Emits branches, loops and functions.
import { variable } from "./memory.ts";
import type { Builtin, Func } from "./nodes.ts";
import { type Arg, collect, constant, emit, toValue, Value } from "./value.ts";

export function when(condition: Value, then: () => void, otherwise: () => void = () => {}): void {
  emit({ kind: "if", args: [condition], body: collect(then), otherwise: collect(otherwise) });
}

export function rarely(condition: Value, then: () => void): void {
  emit({ kind: "if", args: [condition], body: collect(then), otherwise: [], rare: true });
}

/** `usual`, unless the condition holds. Only then is `rare` computed. */
export function unless(condition: Value, usual: Value, rare: () => Value): Value {
  const result = variable(usual);
  rarely(condition, () => result.set(rare()));
  return result.get();
}

/** llvmpipe ends a thread's loops after 65,535 rounds in all, so every kernel bounds its work per thread. */
export function loop(body: () => void): void {
  emit({ kind: "loop", args: [], body: collect(body) });
}

export function breakIf(condition: Value): void {
  when(condition, () => emit({ kind: "break", args: [] }));
}

/** Counts in uint32 from `start` to below `end`. */
export function forRange(start: Arg, end: Arg, step: Arg, body: (index: Value) => void): void {
  const counter = variable(toValue("uint32", start));
  loop(() => {
    const index = counter.get();
    breakIf(index.ge(end));
    body(index);
    counter.set(index.add(step));
  });
}

/** A loop of fixed length. A hardware GPU gets it unrolled unless it is very long; on llvmpipe its rounds count. */
export function repeat(
  count: number,
  body: (index: Value) => void,
  { compact = false }: { compact?: boolean } = {},
): void {
  if (count === 1) return body(constant("uint32", 0));
  const index = new Value("uint32");
  emit({ kind: "repeat", args: [], count, index, compact, body: collect(() => body(index)) });
}

/** 0 to below `length`, for a loop that runs while the IR is built, and so is always unrolled. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

/** Leaves a function with a value, or a kernel without one. */
export function returnIf(condition: Value, value?: () => Value): void {
  rarely(condition, () => emit({ kind: "return", args: value ? [value()] : [] }));
}

/** Every thread of the workgroup must reach it: browsers refuse one under a condition that depends on data. */
export function barrier({ buffers = false } = {}): void {
  emit({ kind: "barrier", args: [], buffers });
}

export function builtin(name: Builtin): Value {
  const result = new Value("uint32");
  emit({ kind: "builtin", name, args: [], result });
  return result;
}

function call(callee: Func, args: readonly Value[]): Value {
  const result = new Value(callee.type);
  emit({ kind: "call", callee, args, result });
  return result;
}

/** An IR function, built once for each list of argument types. Calling the result emits a call. */
export function defineFunction<Args extends Value[]>(
  name: string,
  write: (...parameters: Args) => Value,
): (...args: Args) => Value {
  const built = new Map<string, Func>();
  return (...args) => {
    const key = args.map(({ type }) => type).join();
    let callee = built.get(key);
    if (!callee) {
      const parameters = args.map(({ type }) => new Value(type)) as Args;
      let result!: Value;
      const body = collect(() => emit({ kind: "return", args: [result = write(...parameters)] }));
      built.set(key, callee = { name: `${name}_${args[0].type}`, parameters, type: result.type, body });
    }
    return call(callee, args);
  };
}

/** A function for each value of `variant`, such as the dtype to convert to. */
export function defineFamily<Variant extends string, Args extends Value[]>(
  name: string,
  write: (variant: Variant, ...parameters: Args) => Value,
): (variant: Variant, ...args: Args) => Value {
  const members = new Map<Variant, (...args: Args) => Value>();
  return (variant, ...args) => {
    if (!members.has(variant)) {
      members.set(
        variant,
        defineFunction(`${name}_${variant}`, (...parameters: Args) => write(variant, ...parameters)),
      );
    }
    return members.get(variant)!(...args);
  };
}
