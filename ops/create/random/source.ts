// From a seed to random words. Floats come from those through exact ops, and so agree everywhere.
import type { Backend } from "../../../dispatch/backend.ts";
import { backendFor } from "../../../dispatch/devices.ts";
import { rangeError, show, typeError } from "../../../dispatch/errors.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import { scalarOperand } from "../../../dispatch/scalar.ts";
import { apply } from "../../core/apply.ts";
import { checkInteger, checkShape } from "../../core/arguments.ts";
import { checkIntegerTensor } from "../../core/integer_tensor.ts";
import { joinDevice } from "../../core/join_device.ts";
import { RANDOM_WORDS } from "../../core/kernel_primitives.ts";
import { boundAs, commonBackend, mayJoinAny } from "../../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../../core/tensor.ts";

/** Each use of a seed has counters of its own, so that different distributions are independent. */
export const STREAMS = {
  uniform: 0,
  integers: 1,
  radius: 2,
  angle: 3,
  permutation: 4,
  split: 5,
  bernoulli: 6,
  categorical: 7,
  dropout: 8,
} as const;

export type Stream = keyof typeof STREAMS;

/** A checked call. */
export interface Source {
  readonly backend: Backend;
  readonly seed: bigint | Tensor;
  readonly shape: Shape;
}

export function checkWhole(name: string, value: unknown): bigint {
  if (value === undefined) throw typeError(`the ${name} option is required`);
  return typeof value === "bigint" ? value : BigInt(checkInteger(name, value));
}

export function checkSeed(given: unknown): bigint | Tensor {
  if (isTensor(given)) return checkIntegerTensor("seed", given);
  const seed = checkWhole("seed", given);
  if (BigInt.asUintN(64, seed) !== seed) throw rangeError(`seed ${show(given)} is not from 0 to 2^64 - 1`);
  return seed;
}

/** Where to draw: on the device of the tensors among `operands`. One that is 0-d and on the CPU has no say. */
function backendOf(device: unknown, operands: readonly unknown[]): Backend {
  const placed = operands.filter((operand) => isTensor(operand) && !mayJoinAny(viewOf(operand)));
  if (placed.length === 0) return backendFor(device);
  const backend = commonBackend(placed);
  if (device === undefined || backendFor(device) === backend) return backend;
  throw typeError(
    `a tensor on ${backend.device} cannot serve a draw on ${device}; move it with await t.to(device)`,
  );
}

/** `operand` is an argument that the words will meet. */
export function checkSource(
  shape: unknown,
  given: { seed?: unknown; device?: unknown },
  operand?: unknown,
): Source {
  const checked = checkShape(shape), seed = checkSeed(given.seed);
  return { backend: backendOf(given.device, [operand, seed]), seed, shape: checked };
}

/** Integers from 0 to `largest`, or of any bits. The caller frees the temporaries. */
export function draw(source: Source, stream: Stream, dtype: "uint32" | "uint64", largest?: bigint): Tensor {
  const { backend, seed, shape } = source;
  const inputs = [isTensor(seed) ? joinDevice(backend, seed) : scalarOperand("uint64", seed)];
  if (largest !== undefined) inputs.push(boundAs(largest, dtype));
  return apply(RANDOM_WORDS, inputs, { backend, dtype, shape, stream: STREAMS[stream] })[0];
}
