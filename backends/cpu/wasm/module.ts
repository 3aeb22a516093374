// The bytes of a module that imports `env.memory` and exports one function, `run`.
import type { Code, ValueType } from "./expression.ts";
import type { FunctionBody } from "./function.ts";
import { unsigned } from "./opcodes.ts";

export const PAGE_BYTES = 2 ** 16;

const TYPE_CODES: Readonly<Record<ValueType, number>> = {
  i32: 0x7f,
  i64: 0x7e,
  f32: 0x7d,
  f64: 0x7c,
  v128: 0x7b,
};

/** The bytes in a row, and an entry of the branch hint section for each hint among them. */
function flatten(code: Code, bytes: number[] = [], hints: Code[] = []): { bytes: number[]; hints: Code[] } {
  const visit = (item: Code): void => {
    if (typeof item === "number") bytes.push(item);
    else if (typeof item === "string") hints.push([unsigned(bytes.length), 1, 0]);
    else for (let i = 0; i < item.length; i++) visit(item[i]);
  };
  visit(code);
  return { bytes, hints };
}

const list = (items: readonly Code[]): Code => [unsigned(items.length), items];
const text = (name: string): Code => list([...new TextEncoder().encode(name)]);
const section = (id: number, ...contents: Code[]): Code => [id, list(flatten(contents).bytes)];

/**
 * For a shared memory of exactly `pages` pages. Deno checks the bounds of each access, and only of a memory that
 * cannot grow does it keep the size in a register.
 */
export function encodeModule({ locals, code }: FunctionBody, pages: number): Uint8Array<ArrayBuffer> {
  const declared = list(locals.slice(2).map((type) => [1, TYPE_CODES[type]]));
  const { bytes, hints } = flatten([declared, code, 0x0b]);
  return new Uint8Array(
    flatten([
      [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(1, list([[0x60, list([TYPE_CODES.i32, TYPE_CODES.i32]), list([])]])),
      section(2, list([[text("env"), text("memory"), 2, 3, unsigned(pages), unsigned(pages)]])),
      section(3, list([0])),
      section(7, list([[text("run"), 0, 0]])),
      section(0, text("metadata.code.branch_hint"), list([[0, list(hints)]])),
      section(10, list([list(bytes)])),
    ]).bytes,
  );
}
