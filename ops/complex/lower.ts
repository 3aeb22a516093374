// The one place where kernel primitives on complex tensors become real ones. It lies below every transform, and
// above every backend, so neither has to know of it. Its tensors are in no transform.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, isComplex, partDType } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import type { Cut } from "../../dispatch/layout.ts";
import { apply, type Input, setLowering } from "../core/apply.ts";
import type { Promotion } from "../core/apply_promoted.ts";
import { complexError } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { joinDevice } from "../core/join_device.ts";
import * as kernels from "../core/kernel_primitives.ts";
import { type ComplexOperand, scalarOf } from "../core/operands.ts";
import { plannedComposite, spell } from "../core/planned.ts";
import type { KernelPrimitive } from "../core/primitive.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { type Mixed, whole } from "./arithmetic.ts";
import { wholePower } from "./exponentials.ts";
import { FORMULAS } from "./formulas.ts";
import { interleave } from "./interleave.ts";
import { fromPairs, toPairs } from "./pairs.ts";
import { cumprod, matmul, prod } from "./products.ts";

interface Call<Attributes> {
  readonly primitive: KernelPrimitive<Attributes>;
  readonly inputs: readonly Input[];
  readonly attributes: Attributes;
  readonly backend: Backend;
  /** The complex dtype to compute in. */
  readonly dtype: DType;
}

type Rule<Attributes> = (call: Call<Attributes>) => Tensor;

/** An input's parts, as tensors on the call's backend. A real one has only the first. */
function partsOf(input: Input, { backend, dtype }: Pick<Call<unknown>, "backend" | "dtype">): Mixed {
  const part = partDType(dtype);
  const own = (value: Tensor | number | bigint): Tensor =>
    isTensor(value) ? joinDevice(backend, value).astype(part) : filled([], value, { backend, dtype: part });
  if (!isComplex(input.dtype)) return [own(isTensor(input) ? input : input.value)];
  return isTensor(input)
    ? [own(input.real()), own(input.imag())]
    : [own(input.value), own((input as ComplexOperand).im)];
}

/** An input as a complex tensor on the call's backend. */
function tensorOf(input: Input, call: Pick<Call<unknown>, "backend" | "dtype">): Tensor {
  const isReady = isTensor(input) && input.dtype === call.dtype &&
    viewOf(input).storage.backend === call.backend;
  return isReady ? input : interleave(whole(partsOf(input, call)), call.dtype, call.backend);
}

/** Up to here a whole exponent is worked out by multiplying. */
const MAX_WHOLE_EXPONENT = 100;

const byFormula: Rule<Promotion> = (call) => {
  const { primitive: { name }, inputs, attributes: { dtypes }, backend, dtype } = call;
  const formula = FORMULAS[name as keyof typeof FORMULAS];
  if (!formula) throw complexError(dtype);
  const operands = inputs.map((input, i) => partsOf(input, { backend, dtype: dtypes[i] }));
  const count = name === "pow" && !isTensor(inputs[1]) && scalarOf(inputs[1]);
  const isWhole = typeof count === "number" && Number.isInteger(count) && count !== 0 &&
    Math.abs(count) <= MAX_WHOLE_EXPONENT;
  const result = isWhole ? wholePower(whole(operands[0]), count) : formula(...operands);
  return isTensor(result) ? result : interleave(result, dtype, backend);
};

const planned = plannedComposite();

/** Recording a formula takes longer than running it on thousands of elements. */
const elementwise: Rule<Promotion> = (call) => {
  const { primitive: { name }, inputs, attributes: { dtypes } } = call;
  const scalars = inputs.map((input) =>
    isTensor(input)
      ? ""
      : `${input.dtype} ${spell(Number(input.value))} ${spell((input as ComplexOperand).im)}`
  );
  return planned(
    inputs.filter(isTensor),
    `${name} ${dtypes} ${scalars}`,
    (...tensors) =>
      byFormula({ ...call, inputs: inputs.map((input) => isTensor(input) ? tensors.shift()! : input) }),
  )[0];
};

/** For a primitive that is linear in the inputs at `linear`: it runs once for each part. */
function byParts<Attributes>(...linear: number[]): Rule<Attributes> {
  return (call) => {
    const { primitive, inputs, attributes, backend, dtype } = call;
    const split = inputs.map((input, i) => linear.includes(i) ? whole(partsOf(input, call)) : [input, input]);
    const real = { ...attributes, dtype: partDType(dtype) };
    return interleave(
      [0, 1].map((k) => apply(primitive, split.map((parts) => parts[k]), real)[0]),
      dtype,
      backend,
    );
  };
}

const BOTH: Cut = { start: 0, count: 2, step: 1 };

/** For a primitive that only moves the elements of its first `count` inputs: it moves pairs. */
function inPairs<Attributes>(
  count: number,
  change: (attributes: Attributes) => Partial<Attributes>,
): Rule<Attributes> {
  return (call) => {
    const { primitive, inputs, attributes } = call;
    const pairs = inputs.map((input, i) => i < count ? toPairs(tensorOf(input, call)) : input);
    return fromPairs(apply(primitive, pairs, { ...attributes, ...change(attributes) })[0]);
  };
}

const cast: Rule<{ dtype: DType }> = (call) => {
  const { inputs: [input], attributes: { dtype } } = call;
  if (isComplex(dtype)) return tensorOf(input, call);
  if (dtype === "bool") return (input as Tensor).ne(0);
  throw typeError(
    `a cast from ${input.dtype} to ${dtype} would drop the imaginary parts; use real, imag or abs`,
  );
};

const assemble: Rule<kernels.Assembly> = (call) => {
  const { inputs, attributes, dtype } = call;
  if (!isComplex(attributes.dtype)) {
    throw typeError(`${dtype} values do not fit a tensor of ${attributes.dtype}`);
  }
  return inPairs<kernels.Assembly>(inputs.length, ({ shape, places }) => ({
    dtype: partDType(dtype),
    shape: [...shape, 2],
    places: places.map((cuts) => [...cuts, BOTH]),
  }))(call);
};

function rule<Attributes>(
  primitive: KernelPrimitive<Attributes>,
  own: NoInfer<Rule<Attributes>>,
): [unknown, Rule<never>] {
  return [primitive, own as Rule<never>];
}

const RULES = new Map([
  rule(kernels.CAST, cast),
  rule(kernels.COPY, (call) => interleave(whole(partsOf(call.inputs[0], call)), call.dtype, call.backend)),
  rule(kernels.FILL, byParts(0)),
  rule(kernels.ASSEMBLE, assemble),
  rule(
    kernels.GATHER,
    ({ inputs: [source, indices], attributes }) =>
      fromPairs(
        apply(kernels.GATHER, [toPairs(source as Tensor), (indices as Tensor).expandDims(-1)], attributes)[0],
      ),
  ),
  rule(kernels.SLICE_FROM, inPairs(1, () => ({}))),
  rule(kernels.WITH_FROM, inPairs(2, ({ cuts }) => ({ cuts: [...cuts, BOTH] }))),
  rule(kernels.SCATTER_SET, byParts(0, 2)),
  rule(kernels.SUM_BY_INDEX, byParts(1)),
  rule(kernels.SUM, byParts(0)),
  rule(kernels.MEAN, byParts(0)),
  rule(kernels.CUMSUM, byParts(0)),
  rule(kernels.PROD, ({ inputs: [z], attributes: { axes, shape } }) => prod(z as Tensor, axes, shape)),
  rule(kernels.CUMPROD, ({ inputs: [z], attributes: { axis } }) => cumprod(z as Tensor, axis)),
  rule(kernels.MATMUL, ({ inputs, attributes: { shape }, dtype }) => {
    const [a, b] = (inputs as Tensor[]).map((t) => t.astype(isComplex(t.dtype) ? dtype : partDType(dtype)));
    return matmul(a, b, shape);
  }),
]);

setLowering((primitive, inputs, attributes, backend) => {
  const asked = (primitive.foreign ? undefined : attributes) as
    | Partial<Promotion & { dtype: DType }>
    | undefined;
  const dtype = [asked?.dtype, ...asked?.dtypes ?? [], ...inputs.map((input) => input.dtype)].find((own) =>
    own && isComplex(own)
  )!;
  if (primitive.foreign) {
    throw typeError(`a kernel takes no ${dtype} tensor; pass its parts, and join the results with complex`);
  }
  const own = (primitive.name ? elementwise : RULES.get(primitive)) as Rule<typeof attributes> | undefined;
  if (!own) throw complexError(dtype);
  const run = (): Tensor => own({ primitive, inputs, attributes, backend, dtype });
  return [primitive.name ? run() : composite(run)];
});
