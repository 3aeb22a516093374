// Each layer's values and gradients against PyTorch's, alone and under the transforms.
import assert from "node:assert/strict";
import * as tenon from "../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../support/backends.ts";
import { modesOf, onEachDevice, testOn } from "../support/each_backend.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { assertClose, PINNED, wave } from "./pinned.ts";

const { compile, fuse, grad, jvp, memory, nn, ones, scope, stack, tensor, vjp, vmap, zeros } = tenon;

/** For the 16-bit floats this is one rounding. */
const TOLERANCE = { float16: 2 ** -11, bfloat16: 2 ** -8, float32: 2e-6, float64: 1e-12 };

/** A pinned call as a function of its float tensors, and those. */
function callOf({ name, args, options }, dtype) {
  const op = name.split(".").reduce((owner, key) => owner[key], tenon);
  const specs = [...args, ...Object.values(options)].filter((arg) => arg.wave);
  const inputs = specs.map((spec, i) =>
    spec.positive ? wave(spec.wave, i, dtype).abs().div(2) : wave(spec.wave, i, dtype)
  );
  const fn = (...floats) => {
    const made = (arg) =>
      arg.wave ? floats[specs.indexOf(arg)] : arg.labels ? tensor(arg.labels, { dtype: "int8" }) : arg;
    return op(
      ...args.map(made),
      Object.fromEntries(Object.entries(options).map(([key, arg]) => [key, made(arg)])),
    );
  };
  return { fn, inputs, what: `${name} ${JSON.stringify(options)} in ${dtype}` };
}

function withGradients(fn, pinned, dtype) {
  return (...inputs) => {
    const [result, pullback] = vjp(fn, ...inputs);
    return [result, ...pullback(wave(pinned.shape, 9, dtype))];
  };
}

async function assertPinned(outputs, pinned, dtype, what) {
  assert.deepEqual(outputs[0].shape, pinned.shape, what);
  for (const [i, wanted] of [pinned.result, ...pinned.gradients].entries()) {
    assert.equal(outputs[i].dtype, dtype, what);
    // The 16-bit product of `linear` is rounded before its bias is added.
    const roundings = pinned.name === "nn.linear" ? 2 : 1;
    await assertClose(outputs[i], wanted, roundings * TOLERANCE[dtype], `output ${i} of ${what}`);
  }
}

function checkLayer(pinned, dtype, transform) {
  return scope(() => {
    const { fn, inputs, what } = callOf(pinned, dtype);
    return assertPinned(transform(withGradients(fn, pinned, dtype))(...inputs), pinned, dtype, what);
  });
}

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "layers and their gradients are PyTorch's in each float dtype", async () => {
    await tested.use();
    const before = memory().live;
    for (const dtype of Object.keys(TOLERANCE)) {
      for (const pinned of PINNED.layers) await checkLayer(pinned, dtype, (fn) => fn);
    }
    assert.equal(memory().live, before);
  });
}

testOn(WEBGPU, "layers and their gradients are PyTorch's", async () => {
  // The forms of `interpolate` differ only in tables that the host makes, so they take turns.
  const layers = PINNED.layers.filter(({ options }, i) => !options.mode || RUNS > 1 || (i + SEED) % 8 === 0);
  for (const portable of modesOf(WEBGPU, 0)) {
    await WEBGPU.use({ portable });
    for (const pinned of layers) await checkLayer(pinned, "float32", fuse);
  }
});

Deno.test("layers keep their values and gradients under compile and vmap", async () => {
  await CPU.use();
  const compiled = (fn) => (...inputs) => {
    using replayed = compile(fn);
    replayed(...inputs.map((t) => t.add(1)));
    return replayed(...inputs);
  };
  const batched = (fn) => (...inputs) =>
    vmap(fn)(...inputs.map((t) => stack([t.add(1), t]))).map((t) => t.slice(1));
  for (const pinned of PINNED.layers) {
    for (const transform of [compiled, batched]) await checkLayer(pinned, "float64", transform);
  }
});

Deno.test("second and forward derivatives of layers are PyTorch's", async () => {
  await REFERENCE.use();
  for (const pinned of PINNED.layers) {
    await scope(async () => {
      const { fn, inputs: [x, ...others], what } = callOf(pinned, "float64"),
        along = wave(x.shape, 8, "float64");
      const total = (x) => fn(x, ...others).mul(wave(pinned.shape, 9)).sum();
      await assertClose(grad((x) => grad(total)(x).mul(along).sum())(x), pinned.second, 1e-12, what);
      const slope = (await along.data()).reduce((sum, step, i) => sum + step * pinned.gradients[0][i], 0);
      await assertClose(jvp(total, [x], [along])[1], [slope], 1e-12, what);
    });
  }
});

onEachDevice("running statistics are PyTorch's", async () => {
  let running = { mean: zeros(2), variance: ones(2) };
  for (let seed = 0; seed < 3; seed++) {
    const x = wave([3, 2, 2], seed), [y, next] = nn.batchNormTraining(x, running);
    await assertClose(y, [...await nn.batchNorm(x).data()], TOLERANCE.float32);
    running = next;
  }
  for (const key of ["mean", "variance"]) {
    await assertClose(running[key], PINNED.running[key], TOLERANCE.float32, key);
  }
  await assertClose(nn.batchNorm(wave([1, 2, 2], 3), running), PINNED.running.result, TOLERANCE.float32);
});
