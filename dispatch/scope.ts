import { runAs } from "./context.ts";
import { typeError } from "./errors.ts";
import type { Storage } from "./storage.ts";
import { type Claim, WeakClaims } from "./weak_claims.ts";

/** One holder of a storage. */
type Owned = object;

/** What a scope does to tensors. */
export interface Ownership {
  /** Moves what one scope owns of a result to another. */
  handOn(result: unknown, from: Scope, to: Scope | undefined): void;
  /** Releases the storage, because its scope has ended. */
  expire(item: Owned): void;
}

/** A user's scope holds this much firmly. A loop in it may forget any more, which must not pile up. */
const MAX_FIRM_BYTES = 2 ** 28, MAX_FIRM_COUNT = 2 ** 14;

/** How a scope holds what it does not hold firmly. Such a holder is released without being told. */
export type LooseHold = Claim | "unheld";

/** The tensors made during one call of `scope`, and not yet disposed. */
export class Scope {
  open = true;
  readonly #firm = new Set<Owned>();
  #firmBytes = 0;
  #weak: WeakClaims | undefined;

  /** The library's own scopes are not `bounded`: they make few tensors, and count on freeing each. */
  constructor(readonly parent: Scope | undefined, readonly ownership: Ownership, readonly bounded = false) {}

  get isEmpty(): boolean {
    return this.#firm.size === 0 && !this.#weak;
  }

  add(item: Owned, storage: Storage): LooseHold | undefined {
    const isFull = this.bounded && !storage.pending && this.#firm.size > 0 &&
      (this.#firmBytes + storage.byteLength > MAX_FIRM_BYTES || this.#firm.size >= MAX_FIRM_COUNT);
    if (isFull) return (this.#weak ??= new WeakClaims()).add(storage) ?? "unheld";
    this.#firm.add(item);
    this.#firmBytes += storage.byteLength;
    return undefined;
  }

  delete(item: Owned, storage: Storage, hold: LooseHold | undefined): void {
    if (hold === undefined) {
      this.#firm.delete(item);
      this.#firmBytes -= storage.byteLength;
    } else if (hold !== "unheld") this.#weak!.delete(hold);
  }

  close(): void {
    this.open = false;
    for (const item of this.#firm) this.ownership.expire(item);
    this.#weak?.release();
  }
}

/** The part of `AsyncLocalStorage` that is used here. */
interface AsyncContext {
  run<T>(scope: Scope | undefined, fn: () => T): T;
  getStore(): Scope | undefined;
}

interface NodeGlobals {
  process?: { getBuiltinModule?(id: string): { AsyncLocalStorage: new () => AsyncContext } };
}

/** Follows a scope across awaits. Browsers have nothing of the kind. */
let context: AsyncContext | undefined;
let synchronous: Scope | undefined;

function innermostOpen(scope: Scope | undefined): Scope | undefined {
  while (scope && !scope.open) scope = scope.parent;
  return scope;
}

/** The scope that owns a tensor made now. */
export function currentScope(): Scope | undefined {
  return innermostOpen(synchronous ?? context?.getStore());
}

/** Frees what the scope owns, but for `result`. */
function finish<R>(scope: Scope, result: R): R {
  try {
    if (!scope.isEmpty) scope.ownership.handOn(result, scope, innermostOpen(scope.parent));
    return result;
  } finally {
    scope.close();
  }
}

function enter<R>(scope: Scope, fn: () => R): R {
  const outer = synchronous;
  synchronous = scope;
  try {
    return fn();
  } catch (error) {
    scope.close();
    throw error;
  } finally {
    synchronous = outer;
  }
}

/** Runs synchronous `fn` in a new scope. */
export function runInScope<R>(fn: () => R, ownership: Ownership, options?: { bounded: boolean }): R {
  const scope = new Scope(currentScope(), ownership, options?.bounded);
  return finish(scope, enter(scope, fn));
}

/** The scope lasts until the result, if that is a promise, has settled. */
function runUntilSettled<R>(scope: Scope, fn: () => R): R {
  const result = enter(scope, () => context ? context.run(scope, fn) : fn());
  if (!(result instanceof Promise)) return finish(scope, result);
  return result.then((value) => finish(scope, value), (error) => {
    scope.close();
    throw error;
  }) as R;
}

/** Runs a user's function, which may be asynchronous, in a new scope. */
export function runInUserScope<R>(fn: () => R, ownership: Ownership): R {
  const hooks = !context && (globalThis as NodeGlobals).process?.getBuiltinModule?.("node:async_hooks");
  if (hooks) context = new hooks.AsyncLocalStorage();
  return runUntilSettled(
    new Scope(currentScope(), ownership, true),
    context ? fn : () => refusePromise(fn()),
  );
}

/** Runs an asynchronous op, whose tensors are its own until it is done: the caller's scope may end before that. */
export function runPending<R>(fn: () => Promise<R>, ownership: Ownership): Promise<R> {
  const parent = currentScope();
  return parent ? runUntilSettled(new Scope(parent, ownership), fn) : fn();
}

function refusePromise<R>(result: R): R {
  if (!(result instanceof Promise)) return result;
  // The function goes on with its tensors disposed; the error below is the one that explains it.
  result.catch(() => {});
  const cause = "this runtime cannot follow a scope across an await; use `using` in async code";
  throw runAs("scope", () => typeError(cause));
}
