import { runAs } from "./context.ts";
import { typeError } from "./errors.ts";

/** What a scope frees. */
export interface Owned {
  dispose(): void;
}

/** The tensors made during one call of `scope`, and not yet disposed. */
export interface Scope {
  readonly owned: Set<Owned>;
  readonly parent: Scope | undefined;
  open: boolean;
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

/** Disposes what the scope owns, but for `kept`, which `adopt` moves to the enclosing scope. */
function close<T extends Owned>(scope: Scope, kept: Iterable<T>, adopt: Adopt<T>): void {
  scope.open = false;
  const parent = innermostOpen(scope.parent);
  for (const item of kept) if (scope.owned.delete(item)) adopt(item, parent);
  for (const item of scope.owned) item.dispose();
}

type Adopt<T> = (item: T, scope: Scope | undefined) => void;

/** How a scope finds the tensors in a result, and hands them on. */
export interface Ownership<T extends Owned> {
  find(result: unknown): Iterable<T>;
  adopt: Adopt<T>;
}

/** Runs synchronous `fn` in a new scope. */
export function runInScope<T extends Owned, R>(fn: () => R, { find, adopt }: Ownership<T>): R {
  const scope: Scope = { owned: new Set(), parent: currentScope(), open: true };
  const outer = synchronous;
  let kept: Iterable<T> = [];
  synchronous = scope;
  try {
    const result = fn();
    kept = find(result);
    return result;
  } finally {
    synchronous = outer;
    close(scope, kept, adopt);
  }
}

/** Runs `fn` in a new scope that lasts until its result, if that is a promise, has settled. */
export function runInAsyncScope<T extends Owned, R>(fn: () => R, ownership: Ownership<T>): R {
  if (!context) {
    const hooks = (globalThis as NodeGlobals).process?.getBuiltinModule?.("node:async_hooks");
    if (!hooks) return runInScope(() => refusePromise(fn()), ownership);
    context = new hooks.AsyncLocalStorage();
  }
  const scope: Scope = { owned: new Set(), parent: currentScope(), open: true };
  const succeed = <V>(result: V): V => {
    close(scope, ownership.find(result), ownership.adopt);
    return result;
  };
  const fail = (error: unknown): never => {
    close(scope, [], ownership.adopt);
    throw error;
  };
  const outer = synchronous;
  synchronous = undefined;
  try {
    const result = context.run(scope, fn);
    return result instanceof Promise ? result.then(succeed).catch(fail) as R : succeed(result);
  } catch (error) {
    return fail(error);
  } finally {
    synchronous = outer;
  }
}

function refusePromise<R>(result: R): R {
  if (!(result instanceof Promise)) return result;
  // The function goes on with its tensors disposed; the error below is the one that explains it.
  result.catch(() => {});
  const cause = "this runtime cannot follow a scope across an await; use `using` in async code";
  throw runAs("scope", () => typeError(cause));
}
