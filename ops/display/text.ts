// A tensor in the console.
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { View } from "../../dispatch/view.ts";
import { formatValues } from "./numbers.ts";
import { sampleOf, valuesNow } from "./sample.ts";

const LINE_WIDTH = 75;
/** How many elements show at each end of a long axis. */
export const TEXT_EDGE = 3;
const OPENING = "Tensor(";

/** Puts `gap` in the middle of the items of an axis that shows fewer than it has. */
export function withGap<T>(items: T[], length: number, gap: T): T[] {
  return items.length < length ? items.toSpliced(items.length / 2, 0, gap) : items;
}

function wrapRow(cells: readonly string[], indent: number, room: number): string {
  const lines = [""];
  for (const cell of cells) {
    const line = lines.at(-1)!;
    if (line && indent + line.length + cell.length > room) lines.push(`${cell}, `);
    else lines[lines.length - 1] += `${cell}, `;
  }
  return lines.map((line) => line.trimEnd()).join(`\n${" ".repeat(indent)}`).slice(0, -1);
}

function nest(cells: readonly string[], shown: Shape, shape: Shape, axis = 0): string {
  if (shape.length === 0) return cells[0];
  const indent = OPENING.length + axis + 1, below = shape.length - axis - 1;
  if (below === 0) {
    return `[${wrapRow(withGap([...cells], shape[axis], "..."), indent, LINE_WIDTH - shape.length - 1)}]`;
  }
  const step = cells.length / shown[axis];
  const parts = Array.from(
    { length: shown[axis] },
    (_, i) => nest(cells.slice(i * step, (i + 1) * step), shown, shape, axis + 1),
  );
  return `[${withGap(parts, shape[axis], "...").join(`,${"\n".repeat(below)}${" ".repeat(indent)}`)}]`;
}

/** Frames the values, or a word in their place, with the dtype, shape and device. */
function frame(body: string, { dtype, shape, storage }: View): string {
  const text = `${OPENING}${body},`,
    facts = `dtype=${dtype}, shape=[${shape.join(", ")}], device=${storage.backend.device})`;
  const lastLine = text.length - text.lastIndexOf("\n") - 1;
  return `${text}${lastLine + facts.length < LINE_WIDTH ? " " : `\n${" ".repeat(OPENING.length)}`}${facts}`;
}

export function formatSample(values: ArrayLike<number | bigint>, shown: Shape, view: View): string {
  return frame(sizeOf(shown) === 0 ? "[]" : nest(formatValues(values, view.dtype), shown, view.shape), view);
}

export function formatTensor(view: View): string {
  if (view.storage.pending) return frame("<not computed yet>", view);
  const sample = sampleOf(view, TEXT_EDGE);
  if (!sample) return frame("<too many axes to show>", view);
  const values = valuesNow(sample.view);
  return values ? formatSample(values, sample.shape, view) : frame("<await toArray() for the values>", view);
}
