// Runs a user's WGSL: it brings the operands into the declared types, and launches like any other kernel.
import { currentOp, runAs } from "../../../dispatch/context.ts";
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../../dispatch/errors.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { commonDType } from "../../../dispatch/promotion.ts";
import type { Kernel, Work } from "../../../dispatch/registry.ts";
import { scalarOperand, toElement } from "../../../dispatch/scalar.ts";
import type { Operand } from "../../../dispatch/view.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import type { GpuView } from "../kernels/access.ts";
import { copyInto, withWorkspace, type Workspace } from "../kernels/workspace.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import {
  type Declared,
  DEFAULT_WORKGROUP_SIZE,
  describeMistake,
  ELEMENT_TYPES,
  shaderOf,
  type Written,
} from "./shader.ts";

function checkDevice({ abilities }: Gpu, { inputs, outputs, workgroupSize = 0 }: Written): void {
  const operands = [...inputs, ...outputs], { maxStorageBuffers, maxThreads } = abilities;
  for (const [name, type] of operands) {
    if (type.endsWith("64") && !abilities[type === "f64" ? "float64" : "int64"]) {
      throw typeError(`${name} is declared as ${type}, which this GPU lacks`);
    }
  }
  if (operands.length > maxStorageBuffers) {
    throw rangeError(
      `its ${operands.length} operands are more than this GPU's limit of ${maxStorageBuffers}`,
    );
  }
  if (workgroupSize > maxThreads) {
    throw rangeError(
      `a workgroup of ${workgroupSize} threads is more than this GPU's limit of ${maxThreads}`,
    );
  }
}

/** A tensor's elements are only ever widened on their way in, and narrowed on their way out. */
function checkOperands(side: string, declared: Declared, operands: readonly Operand[]): DType[] {
  if (operands.length !== declared.length) {
    throw rangeError(`its kernel has ${declared.length} ${side}, and the call ${operands.length}`);
  }
  return declared.map(([name, type], i) => {
    const wanted = ELEMENT_TYPES[type], operand = operands[i], { dtype } = operand;
    const holds = isFloat(dtype) === isFloat(wanted)
      ? commonDType(dtype, wanted) === wanted
      : isFloat(wanted) && DTYPES[dtype].bytes < DTYPES[wanted].bytes;
    if (holds || operand.kind === "scalar" || side === "inputs" && operand.shape.length === 0) return wanted;
    throw typeError(`${name} is declared as ${type}, which does not hold ${dtype}`);
  });
}

function attributeWords(declared: Declared, attributes: unknown): number[] {
  return declared.map(([name, type]) => {
    const value = (attributes as Record<string, unknown> | undefined)?.[name];
    if (typeof value !== "number" && typeof value !== "boolean") {
      throw typeError(`the attribute ${name} must be a number, not ${show(value)}`);
    }
    const element = Number(toElement(value, ELEMENT_TYPES[type]));
    return type === "f32" ? Number(bitsOfNumber("float32", element)) : element;
  });
}

function checkThreads(threads: unknown, { workgroupSize = 1 }: Written): number {
  if (typeof threads === "number" && threads >= 0 && threads < 2 ** 31 && threads % workgroupSize === 0) {
    return threads;
  }
  throw rangeError(
    `threads must give a multiple of ${workgroupSize} from 0 to below 2^31, not ${show(threads)}`,
  );
}

/** An empty tensor has no buffer, so one element stands for it. */
function denseInput(space: Workspace, input: Operand<GpuMemory>, dtype: DType): GpuView {
  if (input.kind === "view") {
    return sizeOf(input.shape) > 0 ? space.dense(input, dtype) : space.zeros(dtype, []);
  }
  const view = space.allocate(dtype, []);
  copyInto({ ...input, dtype, value: toElement(input.value, dtype) }, view);
  return view;
}

function denseOutput(space: Workspace, output: GpuView, dtype: DType, isAtomic: boolean): GpuView {
  const isEmpty = sizeOf(output.shape) === 0;
  const view = output.dtype === dtype && !isEmpty
    ? output
    : space.allocate(dtype, isEmpty ? [] : output.shape);
  if (isAtomic) copyInto(scalarOperand(dtype, 0), view);
  return view;
}

/** Kept apart so that a pipeline holds no tensor. */
function explainer(written: Written, op: string): (fault: Error) => Error {
  return ({ cause, message }) =>
    runAs(op, () => typeError(describeMistake(written, (cause as Error)?.message ?? message)));
}

let kernels = 0;

export function writtenKernel(
  written: Written,
  threadsFor?: (work: Work<unknown>) => unknown,
): Kernel<unknown, GpuMemory> {
  const code = shaderOf(written), key = `written ${kernels++}`;
  const writes = [...written.inputs.map(() => false), ...written.outputs.map(() => true)];
  return (work) =>
    withWorkspace(work.backend, (space) => {
      const { gpu } = space, { inputs, outputs } = work, label = currentOp();
      checkDevice(gpu, written);
      const [read, stored] = (["inputs", "outputs"] as const).map((side) =>
        checkOperands(side, written[side], work[side])
      );
      const sizes = [...inputs, ...outputs].map((operand) =>
        operand.kind === "view" ? sizeOf(operand.shape) : 1
      );
      const threads = checkThreads(threadsFor ? threadsFor(work) : sizes[inputs.length], written);
      const uniforms = [threads, ...sizes, ...attributeWords(written.attributes, work.attributes)];
      const sources = inputs.map((input, i) => denseInput(space, input, read[i]));
      const targets = outputs.map((output, i) =>
        denseOutput(space, output, stored[i], written.outputs[i][1].startsWith("atomic"))
      );
      const bindings = [...sources, ...targets].map((view) => space.bind(view));
      const pipeline = gpu.pipelines.getWritten(key, gpu.abilities, {
        label,
        code,
        writes,
        explain: explainer(written, label),
      });
      const workgroups = Math.ceil(threads / (written.workgroupSize ?? DEFAULT_WORKGROUP_SIZE));
      gpu.onWrittenLaunch?.(label, code);
      if (workgroups > 0) gpu.launch({ pipeline, bindings, uniforms, workgroups, flagWord: -1 });
      outputs.forEach((output, i) =>
        targets[i] !== output && sizeOf(output.shape) > 0 && copyInto(targets[i], output)
      );
    });
}
