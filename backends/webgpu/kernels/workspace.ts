// What a kernel of several dispatches needs around them: temporaries, dense operands and whole bindings.
import type { DType } from "../../../dispatch/dtype.ts";
import { rangeError } from "../../../dispatch/errors.ts";
import { isRowMajor, type Shape } from "../../../dispatch/layout.ts";
import { scalarOperand } from "../../../dispatch/scalar.ts";
import { allocateView, type Operand } from "../../../dispatch/view.ts";
import { endsOf } from "../../../dispatch/windows.ts";
import { wordCount } from "../numerics/words.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Flag } from "../runtime/flags.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { type Access, accessOf, fitsWhole, type GpuView } from "./access.ts";
import type { KernelBuilder } from "./define.ts";
import { elementwiseKernel } from "./map.ts";
import { astype } from "../../../compiler/rules/arithmetic.ts";

const castKernel = elementwiseKernel(astype);

/** Casts and broadcasts `input` into `output`, which is not empty. Both may have any strides and size. */
export function copyInto(input: Operand<GpuMemory>, output: GpuView): void {
  castKernel({ backend: output.storage.backend, inputs: [input], outputs: [output], attributes: undefined });
}

export class Workspace {
  readonly #temporaries: GpuView[] = [];

  constructor(readonly gpu: Gpu) {}

  /** A row-major temporary with any contents. */
  allocate(dtype: DType, shape: Shape): GpuView {
    const view = allocateView(this.gpu, dtype, shape);
    this.#temporaries.push(view);
    return view;
  }

  zeros(dtype: DType, shape: Shape): GpuView {
    const view = this.allocate(dtype, shape);
    copyInto(scalarOperand(dtype, 0), view);
    return view;
  }

  /** The view itself if it is row-major from the start of its storage and of this dtype, or else such a copy. */
  dense(view: GpuView, dtype: DType = view.dtype): GpuView {
    if (view.dtype === dtype && view.offset === 0 && isRowMajor(view)) return view;
    const copy = this.allocate(dtype, view.shape);
    copyInto(view, copy);
    return copy;
  }

  /** One binding for all of a view, which is not empty. Past the device's limit that is the user's error. */
  bind(view: GpuView): Access {
    const access = accessOf(this.gpu, view, view.shape, view), limit = this.gpu.abilities.maxBindingBytes;
    if (access.byteLength <= limit) return access;
    throw rangeError(
      `it needs ${access.byteLength} bytes at once, more than this GPU's binding limit of ${limit}`,
    );
  }

  /** The same for several views. Those of one storage get one binding, as they must if it is written. */
  bindTogether(views: readonly GpuView[]): Access[] {
    return views.map((view) => {
      if (fitsWhole(this.gpu, view)) return this.bind(view);
      const ends = views.filter(({ storage }) => storage === view.storage).flatMap((own) =>
        endsOf(own.shape, own)
      );
      const first = Math.min(...ends), shape = [Math.max(...ends) - first + 1];
      const whole = this.bind({ ...view, shape, strides: [1], offset: first });
      return { ...whole, offset: whole.offset + view.offset - first, strides: view.strides };
    });
  }

  release(): void {
    for (const { storage } of this.#temporaries) storage.release();
  }
}

/** Frees the temporaries when `work` returns. The dispatches that use them still run. */
export function withWorkspace(backend: unknown, work: (space: Workspace) => void): void {
  const space = new Workspace(backend as Gpu);
  try {
    work(space);
  } finally {
    space.release();
  }
}

/** Declares a kernel's flag, which `gpu.flags.take` supplies. Calling the result emits the code that raises it. */
export function declareFlag<Args>(k: KernelBuilder<Args>, get: (args: Args) => Flag): () => void {
  k.flagWord = k.uniforms.reduce((words, { type }) => words + wordCount(type), 0);
  const flags = k.output("flags", "uint32", get, { atomic: true }),
    word = k.index("flag", (args) => get(args).word);
  return () => flags.store(word, 1);
}
