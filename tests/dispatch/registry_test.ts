import assert from "node:assert/strict";
import {
  callStub,
  defineStub,
  listRegistered,
  planIteration,
  registerBackend,
  registerKernel,
} from "../../dispatch.ts";
import { memory, tensor } from "../../mod.ts";

Deno.test("each built-in backend has every built-in kernel", () => {
  const { devices, stubs } = listRegistered();
  assert.deepEqual(devices, ["cpu", "webgpu", "reference"]);
  assert.ok(["add", "floorDivide", "lt", "astype"].every((name) => name in stubs));
  for (const [name, having] of Object.entries(stubs)) {
    if (!name.startsWith("test")) assert.deepEqual(having, devices, name);
  }
});

Deno.test("a user's stub gets views, scalars and attributes, and fills several outputs", async () => {
  const stub = defineStub("testScaleAndCount");
  assert.deepEqual(listRegistered().stubs.testScaleAndCount, []);
  registerKernel(stub, "cpu", ({ inputs: [x, factor], outputs: [scaled, count], attributes }) => {
    const source = new Float32Array(x.storage.memory), target = new Float32Array(scaled.storage.memory);
    for (let i = 0; i < x.shape[0]; i++) {
      target[i] = source[x.offset + i * x.strides[0]] * factor.value + attributes.shift;
    }
    new Int32Array(count.storage.memory)[0] = x.shape[0];
  });
  assert.deepEqual(listRegistered().stubs.testScaleAndCount, ["cpu"]);
  const [scaled, count] = callStub(stub, {
    inputs: [tensor([1, 2, 3]).slice("::-1"), 10],
    outputs: [{ dtype: "float32", shape: [3] }, { dtype: "int32", shape: [] }],
    attributes: { shift: 0.5 },
  });
  assert.deepEqual(await scaled.add(count).toArray(), [33.5, 23.5, 13.5]);
});

Deno.test("a kernel is not called for empty outputs, and one that throws leaks nothing", () => {
  const stub = defineStub("testFailure"), before = memory().live;
  registerKernel("testFailure", "cpu", () => assert.fail("from the kernel"));
  const call = (shape) => callStub(stub, { inputs: [], outputs: [{ dtype: "int8", shape }] });
  assert.equal(call([0, 3])[0].size, 0);
  assert.throws(() => call([2 ** 20]), /from the kernel/);
  assert.ok(memory().live <= before);
});

Deno.test("the registry refuses duplicates and nonsense, and stays as it was", () => {
  const stub = defineStub("testUnused"), kernel = () => {}, before = listRegistered();
  const mistakes = [
    [() => defineStub("add"), RangeError, 'defineStub: a stub named "add" is already defined'],
    [() => defineStub(), TypeError, "defineStub: the name must be a string, not undefined"],
    [
      () => registerKernel("add", "cpu", kernel),
      RangeError,
      "registerKernel: add already has a kernel on cpu",
    ],
    [() => registerKernel("nil", "cpu", kernel), RangeError, 'registerKernel: there is no stub named "nil"'],
    [() => registerKernel(stub, "tpu", kernel), RangeError, 'registerKernel: there is no device "tpu"'],
    [() => registerKernel(stub, "cpu", 1), TypeError, "registerKernel: the kernel must be a function, not 1"],
    [() => registerBackend("tpu", {}), TypeError, "registerBackend: the provider needs an open function"],
    [
      () => registerBackend("cpu", { open: kernel }),
      RangeError,
      'registerBackend: a backend named "cpu" is already registered',
    ],
    ...["add", "where", "lt", "sum"].map((name) => [
      () => callStub({ name }, { inputs: [1], outputs: [{ dtype: "int8", shape: [4] }] }),
      TypeError,
      `callStub: ${name} is a built-in stub; call its op instead`,
    ]),
    [() => planIteration([]), TypeError, "planIteration: expected an array of layouts, the output's first"],
    [() => callStub(null, {}), TypeError, "callStub: expected a stub, not null"],
    [
      () => callStub(stub, { inputs: [] }),
      TypeError,
      "testUnused: the call needs an array of inputs and an array of one or more outputs",
    ],
  ];
  for (const [mistake, { name }, message] of mistakes) {
    assert.throws(mistake, { name, message: `Cannot run ${message}` });
  }
  assert.deepEqual(listRegistered(), before);
});
