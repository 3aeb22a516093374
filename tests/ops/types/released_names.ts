import {
  ENTRY_POINTS,
  RANDOM_MEMBERS,
  TENSOR_METHODS,
  TENSOR_PROPERTIES,
} from "../../system/package/released.ts";

const ROOT = new URL("../../../", import.meta.url);

/** A program that names every released export and member. */
export function releasedNames() {
  const from = (path) => `from ${JSON.stringify(new URL(path, ROOT))};`;
  const pick = (type, names) => `Pick<${type}, ${names.map((name) => `"${name}"`).join(" | ")}>`;
  const lines = [
    ...Object.values(ENTRY_POINTS).flatMap(({ path, values, types }, i) =>
      [...new Set([...values, ...types])].map((name) =>
        `export type { ${name} as ${name}_${i} } ${from(path)}`
      )
    ),
    `import type { random, Tensor } ${from("mod.ts")}`,
    `export type Members = ${pick("Tensor", [...TENSOR_PROPERTIES, ...TENSOR_METHODS])};`,
    `export type Draws = ${pick("typeof random", RANDOM_MEMBERS)};`,
  ];
  return lines.join("\n");
}
