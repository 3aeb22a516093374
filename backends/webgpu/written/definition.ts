// What a user says of a kernel in WGSL, and the checks that need no device.
import { rangeError, show, typeError } from "../../../dispatch/errors.ts";
import type { Work } from "../../../dispatch/kernel.ts";
import { type Declared, ELEMENT_TYPES, OWN_NAMES, type Written } from "./shader.ts";

/** What `wgslKernel` makes a kernel from. */
export interface WgslDefinition<Attributes = undefined> {
  /** For each input in order, the name and the element type of its array. Few GPUs have the 64-bit types. */
  readonly inputs?: Readonly<Record<string, "f32" | "i32" | "u32" | "f64" | "i64" | "u64">>;
  /** The same for the outputs. An atomic one starts as zeros, and any other with stale values. */
  readonly outputs: Readonly<
    Record<string, "f32" | "i32" | "u32" | "f64" | "i64" | "u64" | "atomic<i32>" | "atomic<u32>">
  >;
  /** The numbers among the call's attributes that the body reads, as `attributes.name`. */
  readonly attributes?: Readonly<Record<string, "f32" | "i32" | "u32">>;
  /** The statements that each thread runs. They see its `index`, and each operand's count of elements in `sizes`. */
  readonly body: string;
  /** Functions, constants and workgroup memory. */
  readonly declarations?: string;
  /** How many threads a call has. The default is one for each element of the first output. */
  readonly threads?: (work: Work<Attributes>) => number;
  /** For a body that uses `thread`, `workgroup_index` or barriers. The threads must then be a multiple of it. */
  readonly workgroupSize?: number;
}

const TYPES = Object.keys(ELEMENT_TYPES);
const PLAIN = TYPES.filter((type) => !type.startsWith("atomic")),
  WORDS = PLAIN.filter((type) => type.endsWith("32"));

/** Beyond any device's bindings, and within the uniform block. */
const MAX_NAMES = 256;

function checkDeclared(part: string, given: unknown, types: readonly string[]): Declared {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw typeError(`${part} must be an object of names and WGSL types, not ${show(given)}`);
  }
  const entries = Object.entries(given);
  if (entries.length > MAX_NAMES) {
    throw rangeError(`${entries.length} ${part} are more than the limit of ${MAX_NAMES}`);
  }
  for (const [name, type] of entries) {
    if (!/^(?!tenon)[a-z]\w*$/i.test(name)) throw rangeError(`${show(name)} cannot be a name in WGSL`);
    if (!types.includes(type)) {
      throw typeError(`the type of ${name} must be one of ${types.join(", ")}, not ${show(type)}`);
    }
  }
  return entries;
}

function checkText(part: string, text: unknown): string {
  if (typeof text !== "string") throw typeError(`${part} must be WGSL text, not ${show(text)}`);
  return text;
}

export function checkWritten(given: Partial<Record<keyof WgslDefinition, unknown>>): Written {
  const inputs = checkDeclared("inputs", given.inputs ?? {}, PLAIN),
    outputs = checkDeclared("outputs", given.outputs, TYPES);
  if (outputs.length === 0) throw rangeError("a kernel needs an output");
  const names = [...OWN_NAMES, "main", ...[...inputs, ...outputs].map(([name]) => name)];
  const taken = names.find((name, i) => names.indexOf(name) < i), { workgroupSize, threads } = given;
  if (taken) throw rangeError(`the name ${taken} is taken`);
  if (workgroupSize !== undefined && !(Number.isInteger(workgroupSize) && workgroupSize as number > 0)) {
    throw rangeError(`workgroupSize must be a positive whole number, not ${show(workgroupSize)}`);
  }
  if (threads !== undefined && typeof threads !== "function") {
    throw typeError(`threads must be a function, not ${show(threads)}`);
  }
  return {
    inputs,
    outputs,
    attributes: checkDeclared("attributes", given.attributes ?? {}, WORDS),
    body: checkText("body", given.body),
    declarations: checkText("declarations", given.declarations ?? ""),
    workgroupSize: workgroupSize as number | undefined,
  };
}
