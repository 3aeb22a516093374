// The error for a tensor that was freed. It says which one, since an op may have many.
import { errorOfArguments } from "../../dispatch/context.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { isPlainObject } from "./arguments.ts";

export type FreedBy = "dispose" | "donation" | "scope";

const CAUSES: Record<FreedBy, string> = {
  dispose: "by dispose() or `using`",
  donation: "by the compiled function that it was donated to; use what that call returned",
  scope: "by the end of the scope or fused function that made it; return it from there, or keep() it",
};

const ORDINALS = ["first", "second", "third", "fourth"];

/** The way to a tensor from the running op's arguments, through arrays and plain objects. */
function pathTo(tensor: object, args: readonly unknown[]): string[] | undefined {
  const paths = new Map<unknown, string[]>([[args, []]]);
  for (const [part, path] of paths) {
    if (part === tensor) return path;
    if (!Array.isArray(part) && !isPlainObject(part)) continue;
    for (const [key, member] of Object.entries(part)) {
      if (typeof member === "object" && !paths.has(member)) paths.set(member, [...path, key]);
    }
  }
  return undefined;
}

function describe(tensor: object, freedBy: FreedBy, args: readonly unknown[]): TypeError {
  const [index, ...keys] = pathTo(tensor, args) ?? [], ordinal = ORDINALS[Number(index)];
  const place = (noun: string): string => ordinal ? `the ${ordinal} ${noun}` : `${noun} ${Number(index) + 1}`;
  const which = keys.length === 0 ? place("operand") : `${show(keys.join("."))} of ${place("argument")}`;
  return typeError(`the tensor has been disposed ${CAUSES[freedBy]} (${index ? `${which}, ` : ""}${tensor})`);
}

export function disposedError(tensor: object, freedBy: FreedBy): Error {
  return errorOfArguments((args) => describe(tensor, freedBy, args));
}
