// What tells the calls of a compiled function apart: all but the elements of their tensors.
import { backendFor } from "../../dispatch/devices.ts";
import { isPlainObject } from "../../ops/core/arguments.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { checkDepth } from "../walk.ts";

/** A flat list of values, which are compared with `Object.is`. */
export type Signature = readonly unknown[];

const TENSOR = Symbol(), ARRAY = Symbol(), OBJECT = Symbol();

/** `visit` is told where each part's share of the signature starts. */
export function signatureOf(
  args: readonly unknown[],
  visit?: (start: number, path: readonly (string | number)[]) => void,
): { signature: Signature; tensors: Tensor[] } {
  // Tensors that the function makes from nothing go to the default device.
  const signature: unknown[] = [backendFor()], tensors: Tensor[] = [], path: (string | number)[] = [];
  function add(part: unknown, key?: string | number): void {
    if (key !== undefined) path.push(key);
    checkDepth(path);
    visit?.(signature.length, path);
    if (typeof key === "string") signature.push(key);
    if (isTensor(part)) {
      const { dtype, shape, storage } = viewOf(part);
      signature.push(TENSOR, dtype, storage.backend, shape.length, ...shape);
      tensors.push(part);
    } else if (Array.isArray(part)) {
      signature.push(ARRAY, part.length);
      for (let i = 0; i < part.length; i++) add(part[i], i);
    } else if (isPlainObject(part)) {
      const keys = Object.keys(part);
      signature.push(OBJECT, keys.length);
      for (const own of keys) add(part[own], own);
    } else signature.push(part);
    path.pop();
  }
  add(args);
  return { signature, tensors };
}

/** The first place at which two lists differ, or -1. */
export function firstDifference(a: Signature, b: Signature): number {
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return i;
  return a.length === b.length ? -1 : a.length;
}

/** Names the part of the arguments that a place in their signature belongs to. */
export function describePlace(args: readonly unknown[], place: number): string {
  let found = "the default device";
  signatureOf(args, (start, path) => {
    if (start <= place) found = path.length > 0 ? `argument ${path.join(".")}` : "the number of arguments";
  });
  return found;
}
