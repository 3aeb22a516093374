// Lets the elementwise kernel after a matrix product take its results as they are made.
import type { Step } from "../../dispatch/graph/executable.ts";
import { operandIn, viewIn } from "../../dispatch/graph/outline.ts";
import { isRowMajor, reshapeLayout, sizeOf } from "../../dispatch/layout.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import type { Target } from "../target.ts";
import { countReaders, isCallOf, isElementwise, jointly, type KernelStep, type OwnStep } from "./steps.ts";

type Products = NonNullable<Target["products"]>;

/** Whether the kernel loads each result once and in order, and all else can take the product's shape. */
function linesUp({ node: { outputs: [made] } }: OwnStep, { loads, kernel }: KernelStep): boolean {
  const own = loads.filter(({ storage }) => storage === made.storage);
  return own.length === 1 && isRowMajor(own[0]) && sizeOf(kernel.shape) === sizeOf(made.shape) &&
    [...loads, ...kernel.stores.map(({ layout }) => layout)].every((layout) =>
      reshapeLayout(layout, made.shape)
    );
}

/** With `keeps`, the product is stored too. */
function productStep(product: OwnStep, after: KernelStep, keeps: boolean, products: Products): Step {
  const { inputs: factors, outputs: [made] } = product.node, at = after.reads.indexOf(made.storage);
  const shaped = (view: View): View => viewOver(view.storage, view.dtype, reshapeLayout(view, made.shape)!);
  return {
    ...jointly([product, after]),
    call: product.call,
    writes: keeps ? [...after.writes, made.storage] : after.writes,
    launch(frame) {
      const [a, b] = factors.map((slot) => operandIn(frame, slot) as View);
      products.run(a, b, {
        inputs: after.inputsIn(frame).toSpliced(at, 1).map(shaped),
        outputs: [...after.outputsIn(frame).map(shaped), ...keeps ? [viewIn(frame, made)] : []],
        append: (program, term) => [
          ...after.append(program, frame, (load) => load === at ? term : undefined),
          ...keeps ? [term] : [],
        ],
      });
    },
  };
}

/** A product's first reader moves up to it, if nothing else that it loads is made later. */
export function joinProducts(steps: readonly Step[], { products }: Target): readonly Step[] {
  if (!products) return steps;
  const joined: (Step | undefined)[] = [...steps], readers = countReaders(steps);
  const madeAt = new Map<number, number>(), read = new Set<number>();
  steps.forEach((step, i) => {
    const latest = step.reads.reduce((last, storage) => Math.max(last, madeAt.get(storage) ?? -1), -1);
    const product = joined[latest];
    if (
      isElementwise(step) && isCallOf("matmul", product) && !read.has(product.writes[0]) &&
      linesUp(product, step) && products.fits(step.kernel.demand)
    ) {
      const keeps = product.node.isResult || readers.get(product.writes[0])! > 1;
      joined[latest] = productStep(product, step, keeps, products);
      joined[i] = undefined;
    }
    for (const storage of step.reads) read.add(storage);
    for (const storage of step.writes) madeAt.set(storage, joined[i] ? i : latest);
  });
  return joined.filter((step) => step !== undefined);
}
