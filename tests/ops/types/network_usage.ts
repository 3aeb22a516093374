// Only type-checked: layers keep their input's dtype, and optimisers their tree's type.
import { compile, type FloatDType, gelu, grad, nn, optim, type Tensor, zeros } from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

const x = zeros([2, 2, 4]), half = x.astype("float16"), ids = x.astype("int32");

typeOf(half.gelu({ approximate: "tanh" }).silu()).is<Tensor<"float16">>();
typeOf(gelu(ids, { approximate: "tanh" })).is<Tensor<"float32">>();
typeOf(nn.avgPool1d(nn.rope(nn.layerNorm(half), { frequencies: x }), 2)).is<Tensor<"float16">>();
typeOf(nn.crossEntropy(x, ids)).is<Tensor<"float32">>();
typeOf(nn.oneHot(ids, 3)).is<Tensor<"float32">>();
typeOf(nn.oneHot(ids, 3, { dtype: "bool" })).is<Tensor<"bool">>();
typeOf(nn.initLinear(1, 2, { seed: 1 })).is<nn.Layer<"float32">>();
typeOf(nn.initNorm(2, { dtype: "float16" }).bias).is<Tensor<"float16">>();
typeOf(nn.batchNormTraining(half, { mean: x, variance: x })).is<
  [Tensor<"float16">, nn.RunningStatistics<"float32">]
>();
// @ts-expect-error: a layer takes floats.
nn.layerNorm(ids);
// @ts-expect-error: ids are integers.
nn.oneHot(x, 3);

export function block<D extends FloatDType>(t: Tensor<D>, layer: nn.Layer<D>): Tensor<D> {
  return nn.dropout(nn.linear(nn.layerNorm(t, layer), layer.weight, { bias: layer.bias }).silu(), 0.1, {
    seed: 1,
  });
}

interface Model {
  layers: nn.Layer<"float32">[];
  gain: Tensor<"float16">;
}

export function step(model: Model): Model {
  const adam = optim.adam({ rate: (step) => step.add(1).rsqrt() }), state = adam.init(model);
  const [grads] = optim.clipByGlobalNorm(grad((model: Model) => model.gain.sum())(model), 1);
  typeOf(adam.update(model, grads, state)).is<[Model, optim.State<Model>]>();
  // @ts-expect-error: the gradients are a tree like the parameters.
  adam.update(model, grads.layers, state);
  return compile(adam.update)(model, grads, state)[0];
}

// What `load` gives, and what a transform hands an unannotated function, may be of any dtype.
declare const loaded: Record<string, Tensor>;
typeOf(nn.linear(x, loaded.weight, { bias: loaded.bias })).is<Tensor>();
typeOf(nn.conv1d(x, x, { bias: x })).is<Tensor<"float32">>();
grad((t) => nn.attention(nn.layerNorm(t), t, t, { mask: loaded.mask, keyLength: loaded.length }).sum())(x);
