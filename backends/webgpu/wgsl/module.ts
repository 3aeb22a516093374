import { indent, Names } from "../../../compiler/ir/names.ts";
import { calledFunctions, eachNode, type Func, type Kernel, type Place } from "../../../compiler/ir/nodes.ts";
import { typeName } from "./expressions.ts";
import { placeType, printBlock } from "./statements.ts";

/**
 * The words that open every uniform block, before the kernel's own: a zero, and the range of workgroups
 * that this dispatch serves. The block is binding 0, and the buffers follow. The very first word is never
 * read: llvmpipe may compile it in as a constant, and a zero that the compiler knows pins nothing.
 */
export const LAUNCH_WORDS = ["unread", "zero", "firstWorkgroup", "endWorkgroup"] as const;

/** WGSL promises structs of only 1,023 members. The words past this many go in an array of vectors. */
const MAX_NAMED_WORDS = 1020;

function uniformWords({ uniforms }: Kernel, names: Names): string[] {
  const own = uniforms.flatMap((place) =>
    place.length ? [0, 1].map((i) => `${names.of(place)}_${i}`) : names.of(place)
  );
  return [...LAUNCH_WORDS, ...own];
}

function declareUniforms(words: readonly string[]): string[] {
  const fields = words.slice(0, MAX_NAMED_WORDS).map((name) => `${name}: u32,`);
  const vectors = Math.ceil((words.length - MAX_NAMED_WORDS) / 4);
  if (vectors > 0) fields.push(`rest: array<vec4<u32>, ${vectors}>,`);
  return [
    "struct Uniforms {",
    ...indent(fields),
    "}",
    "@group(0) @binding(0) var<uniform> uniforms: Uniforms;",
  ];
}

/** Points the uses of the words that have no member at their places in the array. */
function redirectUniforms(code: string, words: readonly string[]): string {
  if (words.length <= MAX_NAMED_WORDS) return code;
  const places = new Map(words.slice(MAX_NAMED_WORDS).map((name, i) => [name, `rest[${i >> 2}][${i & 3}]`]));
  return code.replace(/(?<=\buniforms\.)\w+/g, (name) => places.get(name) ?? name);
}

function declareBuffer(place: Place, binding: number, names: Names): string {
  const access = place.space === "input" ? "read" : "read_write";
  return `@group(0) @binding(${binding}) var<storage, ${access}> ${names.of(place)}: ${placeType(place)};`;
}

function declareShared(place: Place, names: Names): string {
  return `var<workgroup> ${names.of(place)}: ${placeType(place)};`;
}

function printFunction(func: Func, names: Names, clampLoads: boolean): string[] {
  const parameters = func.parameters.map((ref) => `${names.of(ref)}: ${typeName(ref.type)}`).join(", ");
  return [
    "",
    `fn ${names.of(func)}(${parameters}) -> ${typeName(func.type)} {`,
    ...indent(printBlock(func.body, names, clampLoads)),
    "}",
  ];
}

function printEntry(
  kernel: Kernel,
  usesSubgroups: boolean,
  names: Names,
  clampLoads: boolean,
): string[] {
  const parameters = [
    "@builtin(workgroup_id) cell: vec3<u32>,",
    "@builtin(num_workgroups) grid: vec3<u32>,",
    "@builtin(local_invocation_index) thread: u32,",
    ...(usesSubgroups ? ["@builtin(subgroup_size) subgroupSize: u32,"] : []),
  ];
  const body = [
    "let workgroupIndex = uniforms.firstWorkgroup + cell.y * grid.x + cell.x;",
    "if workgroupIndex >= uniforms.endWorkgroup { return; }",
    ...printBlock(kernel.body, names, clampLoads),
  ];
  return [
    "",
    `@compute @workgroup_size(${kernel.workgroupSize})`,
    "fn main(",
    ...indent(parameters),
    ") {",
    ...indent(body),
    "}",
  ];
}

/** The WGSL module of a lowered kernel. Browsers require the subgroups directive, and Deno refuses it. */
export function printWgsl(kernel: Kernel, clampLoads: boolean = true): string {
  const names = new Names(), functions = [...calledFunctions(kernel.body)];
  const shared = new Set<Place>();
  let usesSubgroups = false;
  for (const { body } of [kernel, ...functions]) {
    eachNode(body, (node) => {
      if (node.kind === "builtin" && node.name === "subgroupSize") usesSubgroups = true;
      if ("place" in node && node.place.space === "shared") shared.add(node.place);
    });
  }
  const words = uniformWords(kernel, names);
  const lines = [
    ...(usesSubgroups && !("Deno" in globalThis) ? ["enable subgroups;"] : []),
    ...declareUniforms(words),
    ...kernel.buffers.map((place, i) => declareBuffer(place, i + 1, names)),
    ...[...shared].map((place) => declareShared(place, names)),
    ...printEntry(kernel, usesSubgroups, names, clampLoads),
    ...functions.flatMap((func) => printFunction(func, names, clampLoads)),
    "",
  ];
  return redirectUniforms(lines.join("\n"), words);
}
