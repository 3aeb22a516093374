// The training loop. The count of steps alone decides each batch and rate, so a run resumes with the same bits.
import { existsSync } from "node:fs";
import { compile, load, random, save, scope, type Tensor, tensor, tree } from "../../mod.ts";
import {
  BATCH,
  compileStep,
  type Examples,
  initParams,
  logitsOf,
  optimizerFor,
  type Params,
  type Training,
} from "./model.ts";

export interface Run {
  readonly epochs: number;
  /** The file to resume from, if it exists, and to save to. */
  readonly checkpoint: string;
  /** The step to pause at. */
  readonly until?: number;
}

export interface Progress {
  readonly step: number;
  readonly steps: number;
  /** The mean since the last report. */
  readonly loss: number;
  readonly imagesPerSecond: number;
}

const SEED = 1, REPORT_EVERY = 10, SAVE_EVERY = 200;

/** The length of the run is saved too, since the rate's schedule depends on it. */
async function resume(path: string, like: Training & { steps: Tensor<"int32"> }): Promise<Training> {
  const { steps, ...training } = await load(path, { like });
  const [saved, asked] = [await steps.item(), await like.steps.item()];
  if (saved !== asked) {
    throw new Error(`${path} is from a run of ${saved} steps, not ${asked}; remove it, or name another`);
  }
  return training;
}

/** Gives the parameters. Each epoch has an order of its own, and leaves out what does not fill a batch. */
export function train(
  examples: Examples,
  { epochs, checkpoint, until = Infinity }: Run,
  report: (progress: Progress) => void,
): Promise<Params> {
  return scope(async () => {
    const count = examples.labels.size, size = Math.min(BATCH, count), perEpoch = Math.floor(count / size);
    const steps = epochs * perEpoch, last = Math.min(steps, until), seeds = random.split(SEED, epochs);
    const optimizer = optimizerFor(steps),
      params = initParams(SEED),
      plan = { steps: tensor(steps, { dtype: "int32" }) };
    let training: Training = { params, state: optimizer.init(params) };
    if (existsSync(checkpoint)) training = await resume(checkpoint, { ...training, ...plan });
    // A path that cannot be written should fail before any work is done.
    else await save(checkpoint, { ...training, ...plan });

    using update = compileStep(optimizer);
    let step = await training.state.step.item(), order: Tensor | undefined;
    const first = step, began = performance.now(), losses: Tensor<"float32">[] = [];
    while (step < last) {
      const start = step % perEpoch * size;
      if (!order || start === 0) {
        order?.dispose();
        order = random.permutation(count, { seed: seeds[Math.floor(step / perEpoch)] });
      }
      using picks = order.slice({ start, length: size });
      const batch = tree.map((t) => t.take(picks, { axis: 0 }), examples),
        [next, loss] = update(training, batch);
      tree.dispose(batch);
      training = next;
      losses.push(loss);
      step++;
      // Reading a loss waits for the device, so it is done only now and then.
      if (step % REPORT_EVERY === 0 || step === last) {
        const values = await Promise.all(losses.map((t) => t.item()));
        tree.dispose(losses.splice(0));
        const imagesPerSecond = (step - first) * size * 1000 / (performance.now() - began);
        report({ step, steps, loss: values.reduce((a, b) => a + b) / values.length, imagesPerSecond });
      }
      if (step % SAVE_EVERY === 0 || step === last) await save(checkpoint, { ...training, ...plan });
    }
    return training.params;
  });
}

/** The share of the examples that the network gets right. */
export async function accuracy(params: Params, examples: Examples): Promise<number> {
  using countRight = compile((params: Params, { images, labels }: Examples) =>
    logitsOf(params, images).argmax({ axis: -1 }).eq(labels).sum()
  );
  let right = 0n;
  for (let start = 0; start < examples.labels.size; start += BATCH) {
    right += await scope(() =>
      countRight(params, tree.map((t) => t.slice({ start, stop: start + BATCH }), examples)).item()
    );
  }
  return Number(right) / examples.labels.size;
}
