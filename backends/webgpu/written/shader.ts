// Puts a user's WGSL into a module, and a compiler's complaint about it into the user's own lines.
import type { DType } from "../../../dispatch/dtype.ts";
import { LAUNCH_WORDS } from "../wgsl/module.ts";

/** The dtype behind each WGSL type. */
export const ELEMENT_TYPES = {
  f32: "float32",
  i32: "int32",
  u32: "uint32",
  f64: "float64",
  i64: "int64",
  u64: "uint64",
  "atomic<i32>": "int32",
  "atomic<u32>": "uint32",
} as const satisfies Record<string, DType>;

export type Declared = readonly (readonly [name: string, type: keyof typeof ELEMENT_TYPES])[];

/** A kernel whose names are identifiers. */
export interface Written {
  readonly inputs: Declared;
  readonly outputs: Declared;
  readonly attributes: Declared;
  readonly body: string;
  readonly declarations: string;
  /** With it, no thread is held back, so that all reach a barrier. */
  readonly workgroupSize: number | undefined;
}

export const DEFAULT_WORKGROUP_SIZE = 128;

/** What the body sees besides its operands. */
export const OWN_NAMES: readonly string[] = ["index", "thread", "workgroup_index", "sizes", "attributes"];

/** The uniforms are the count of threads, each operand's size, and the attributes. The body starts on line 1. */
export function shaderOf(
  { inputs, outputs, attributes, body, declarations, workgroupSize }: Written,
): string {
  const operands = [...inputs, ...outputs], members = (list: string[]): string => list.join(", ");
  const sizes = operands.map(([name]) => `${name}: u32`),
    values = attributes.map(([name, type]) => `${name}: ${type}`);
  const words = [...LAUNCH_WORDS, "threads", ...[...sizes, ...values].map((_, i) => `word${i}`)];
  const read = (first: number, types: readonly string[]): string =>
    members(types.map((type, i) => `bitcast<${type}>(tenon_launch.word${first + i})`));
  return [
    `fn tenon_body(index: u32, thread: u32, workgroup_index: u32, sizes: TenonSizes, attributes: TenonAttributes) { ${body}`,
    "}",
    declarations,
    `struct TenonSizes { ${members(sizes)} }`,
    `struct TenonAttributes { ${members([...values, "tenon_unused: u32"])} }`,
    `struct TenonLaunch { ${members(words.map((word) => `${word}: u32`))} }`,
    "@group(0) @binding(0) var<uniform> tenon_launch: TenonLaunch;",
    ...operands.map(([name, type], i) =>
      `@group(0) @binding(${i + 1}) var<storage, ${
        i < inputs.length ? "read" : "read_write"
      }> ${name}: array<${type}>;`
    ),
    `@compute @workgroup_size(${workgroupSize ?? DEFAULT_WORKGROUP_SIZE}) fn main(`,
    "  @builtin(workgroup_id) tenon_cell: vec3<u32>,",
    "  @builtin(num_workgroups) tenon_grid: vec3<u32>,",
    "  @builtin(local_invocation_index) thread: u32,",
    ") {",
    "  let workgroup_index = tenon_launch.firstWorkgroup + tenon_cell.y * tenon_grid.x + tenon_cell.x;",
    `  let index = workgroup_index * ${workgroupSize ?? DEFAULT_WORKGROUP_SIZE}u + thread;`,
    `  if workgroup_index >= tenon_launch.endWorkgroup${
      workgroupSize ? "" : " || index >= tenon_launch.threads"
    } { return; }`,
    `  let sizes = TenonSizes(${read(0, sizes.map(() => "u32"))});`,
    `  let attributes = TenonAttributes(${
      members([read(sizes.length, attributes.map(([, type]) => type)), "0u"].filter(Boolean))
    });`,
    "  tenon_body(index, thread, workgroup_index, sizes, attributes);",
    "}",
    "",
  ].join("\n");
}

/**
 * Browsers give a place as `:line:column`. Deno underlines numbered lines, of which the last uses what the others
 * declare. A bracket around a whole function says nothing of the place.
 */
export function describeMistake({ body, declarations }: Written, complaint: string): string {
  const [inBody, inDeclarations] = [body, declarations].map((text) => text.split("\n"));
  const places = complaint.includes("│") ? /^ *(\d+) │.*\n[ │]*\^/gm : /:(\d+):\d+/g,
    brace = inBody.length + 1;
  const line = Array.from(complaint.matchAll(places), ([, place]) => Number(place))
    .findLast((line) => line <= brace + inDeclarations.length) ?? NaN;
  // What is missing at the end of the body shows at the brace that closes it.
  const isInBody = line <= brace, lastOfBody = body.trimEnd().split("\n").length;
  const own = isInBody ? Math.min(line, lastOfBody) : line - brace;
  const text = (isInBody ? inBody : inDeclarations)[own - 1];
  const place = text?.trim()
    ? `, in line ${own} of its ${isInBody ? "body" : "declarations"}: ${text.trim()}`
    : "";
  return `its WGSL has a mistake${place}\n${complaint.trim()}`;
}
