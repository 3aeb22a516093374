import assert from "node:assert/strict";
import { breakIf, defineFunction, repeat, when } from "../../compiler/ir/control.ts";
import { variable } from "../../compiler/ir/memory.ts";
import { calledFunctions } from "../../compiler/ir/nodes.ts";
import { printIr } from "../../compiler/ir/print.ts";
import { constant } from "../../compiler/ir/value.ts";
import { verify } from "../../compiler/ir/verify.ts";
import { kernelOf } from "./ir_support.ts";

Deno.test("the printer shows each node with its type", () => {
  assert.equal(
    printIr(kernelOf("float16", (x, y, scalar) => x.add(y).lt(scalar), "bool")),
    `kernel test, 1 threads:
  input input_0: float16
  output output_0: bool
  uniform scalar_0: float16
  v0: float16 = input_0[0]
  v1: float16 = input_0[1]
  v2: float16 = add(v0, v1)
  v3: bool = lt(v2, scalar_0)
  output_0[0] = v3`,
  );
});

Deno.test("the verifier refuses wrong types", () => {
  assert.throws(() => verify(kernelOf("int32", (x) => x.add(constant("uint32", 1)))), /add\(int32, uint32\)/);
  assert.throws(() => verify(kernelOf("int32", (x, y) => x.div(y))), /div\(int32, int32\)/);
  assert.throws(() => verify(kernelOf("int32", (x, y) => x.lt(y))), /store\(bool, uint32\)/);
  assert.throws(() => verify(kernelOf("int32", (x) => x.bitcast("int64"), "int64")), /bitcast/);
});

Deno.test("the verifier refuses what is out of scope or out of place", () => {
  const escaping = kernelOf("int32", (x, y) => {
    when(x.lt(y), () => x = x.add(y));
    return x;
  });
  assert.throws(() => verify(escaping), /value out of scope/);
  const capturing = kernelOf("int32", (x, y) => defineFunction("f", (a) => a.add(y))(x));
  assert.throws(() => verify(capturing), /in f_int32.*out of scope/);
  const local = kernelOf("int32", (x, y) => {
    let inner;
    when(x.lt(y), () => inner = variable(x));
    return inner.get();
  });
  assert.throws(() => verify(local), /place out of scope/);
  assert.throws(() => verify(kernelOf("int32", (x, y) => (repeat(2, () => breakIf(x.lt(y))), x))), /break/);
  const { body, ...rest } = kernelOf("int32", (x) => x);
  assert.throws(() => verify({ ...rest, body: [body[0], ...body] }), /twice/);
});

Deno.test("a function is built once for each list of types", () => {
  const twice = defineFunction("twice", (a) => a.add(a));
  const kernel = kernelOf(
    "int32",
    (x, y) => twice(x).add(twice(y)).add(twice(x.cast("int64")).cast("int32")),
  );
  verify(kernel);
  assert.deepEqual([...calledFunctions(kernel.body)].map(({ name }) => name), ["twice_int32", "twice_int64"]);
});

Deno.test("constants take their type's value", () => {
  assert.equal(constant("uint32", -1).constant, 2 ** 32 - 1);
  assert.equal(constant("int8", 200).constant, -56);
  assert.equal(constant("uint64", -1).constant, 2n ** 64n - 1n);
  assert.equal(constant("float16", 2049).constant, 2048);
});
