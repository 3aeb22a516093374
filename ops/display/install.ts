// Makes tensors show their values in the console and in `deno jupyter`.
import { runAs } from "../../dispatch/context.ts";
import { isBatched } from "../core/levels.ts";
import { data } from "../core/read.ts";
import { isDisposed, isTensor, share, Tensor, viewOf } from "../core/tensor.ts";
import { formatTable, TABLE_EDGE } from "./html.ts";
import { sampleOf } from "./sample.ts";
import { formatSample, formatTensor, TEXT_EDGE } from "./text.ts";

function inspect(this: unknown): unknown {
  if (!isTensor(this)) return this;
  if (isBatched(this)) return `${this} (batched)`;
  return isDisposed(this) ? `${this} (disposed)` : runAs("console.log", () => formatTensor(viewOf(this)));
}

/** A notebook can wait, so it shows values on every device. */
async function display(this: Tensor): Promise<Record<string, string>> {
  if (isDisposed(this) || isBatched(this)) return { "text/plain": `${inspect.call(this)}` };
  const view = runAs("display", () => viewOf(this));
  const render = async (edge: number, format: typeof formatTable): Promise<string | undefined> => {
    const sample = sampleOf(view, edge);
    if (!sample) return undefined;
    using shown = share(sample.view);
    return format(await data(shown), sample.shape, view);
  };
  const [text = this.toString(), html] = await Promise.all([
    render(TEXT_EDGE, formatSample),
    render(TABLE_EDGE, formatTable),
  ]);
  return html ? { "text/plain": text, "text/html": html } : { "text/plain": text };
}

for (
  const [name, value] of [["nodejs.util.inspect.custom", inspect], ["Jupyter.display", display]] as const
) {
  Object.defineProperty(Tensor.prototype, Symbol.for(name), { value, writable: true, configurable: true });
}
