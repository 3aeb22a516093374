// Each row is a mistake, and the whole message that it gets after "Cannot run ".
import assert from "node:assert/strict";
import { add, astype, fromBytes, init, memory, scope, Tensor, tensor } from "../../mod.ts";

const t = tensor([[1, 2, 3], [4, 5, 6]], { dtype: "int8" }), flags = tensor([true]), disposed = tensor(1);
disposed.dispose();
const detached = new Uint8Array(4);
detached.buffer.transfer();
const cyclic = [];
cyclic.push(cyclic);
const DTYPES =
  "bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, bfloat16, float32, float64, complex64, complex128";
const long = (shape) => tensor(1).broadcastTo(shape);

const TYPE_ERRORS = [
  [() => tensor(["1"]), 'tensor: expected a number, bigint or boolean, not "1"'],
  [() => tensor(), "tensor: expected a number, bigint or boolean, not undefined"],
  [() => tensor([1, 2n]), "tensor: the values mix float32 and int64; name a dtype"],
  [() => tensor(1, { dtype: "int" }), `tensor: "int" is not a dtype; the dtypes are ${DTYPES}`],
  [() => tensor(1, { type: 1 }), 'tensor: unknown option "type"; the options are dtype, shape, device'],
  [() => tensor(1, "int8"), 'tensor: the options must be a plain object, not "int8"'],
  [() => tensor(1, { device: 0 }), "tensor: the device must be a name, not 0"],
  [() => tensor(detached), "tensor: the buffer has been detached or has shrunk"],
  [() => fromBytes(new Uint8Array(1)), "fromBytes: the dtype option is required"],
  [() => fromBytes([1], { dtype: "int8" }), "fromBytes: expected a Uint8Array or an ArrayBuffer, not [1]"],
  [() => new Tensor(), "new Tensor: tensors are made by tensor() and fromBytes()"],
  [() => t + 1, "a JavaScript operator on a tensor: use an op such as add or lt, or await item()"],
  [() => add(1, 2), "add: at least one operand must be a tensor"],
  [() => t.add([1]), "add: expected a tensor, number, bigint or boolean, not [1]"],
  [
    () => t.lt(t.to("cpu")),
    "lt: expected a tensor, number, bigint or boolean, not a promise (is an await missing?)",
  ],
  [() => t.add(1, { out: t }), 'add: unknown option "out"; it takes none'],
  [
    () => t.mul(tensor(new BigUint64Array(1))),
    "mul: no integer dtype holds both int8 and uint64; cast one of them with astype",
  ],
  ...["sub", "floorDivide", "remainder", "fmod", "divmod"].map((op) => [
    () => flags[op](flags),
    `${op}: it is not defined for bool; cast to a numeric dtype with astype`,
  ]),
  [() => astype(1, "int8"), "astype: expected a tensor, not 1"],
  [() => t.astype(), `astype: undefined is not a dtype; the dtypes are ${DTYPES}`],
  [() => t.reshape(6), "reshape: the shape must be an array of numbers, not 6"],
  [() => t.transpose(0, 1), "transpose: the axes must be an array of all 2, not 0; swapaxes swaps two"],
  [() => t.reshape(["6"]), 'reshape: each entry of the shape must be a number, not "6"'],
  [() => t.slice([0]), "slice: a spec is an integer, a string, a range, an integer tensor or null, not [0]"],
  [() => t.slice({ end: 1 }), 'slice: unknown option "end"; the options are start, stop, step'],
  ...[
    "astype",
    "reshape",
    "transpose",
    "broadcastTo",
    "slice",
    "eq",
    "data",
    "bytes",
    "item",
    "toArray",
    "to",
  ]
    .map((
      op,
    ) => [
      () => disposed[op](),
      `${op}: the tensor has been disposed by dispose() or \`using\` (the first operand, ${disposed})`,
    ]),
  [() => scope(1), "scope: expected a function, not 1"],
  [() => init("cpu", { portable: 1 }), "init: portable must be true or false, not 1"],
  [() => init("cpu", { fast: true }), 'init: unknown option "fast"; the options are portable, threads'],
];

const RANGE_ERRORS = [
  [
    () => tensor([[1], [2, 3]]),
    "tensor: the arrays are ragged: expected one of length 1, found one of length 2",
  ],
  [() => tensor([[1], 2]), "tensor: the arrays are ragged: expected one of length 1, found 2"],
  [() => tensor([1, [2]]), "tensor: the arrays are ragged: expected a value, found an array"],
  [() => tensor(cyclic), "tensor: the arrays contain themselves, or nest deeper than the limit of 32 axes"],
  [() => tensor(new Array(2 ** 31)), "tensor: shape [2147483648] is past the limit of 2147483647 elements"],
  [() => tensor(256, { dtype: "uint8" }), "tensor: 256 does not fit uint8"],
  [() => tensor([1, 2], { shape: [3] }), "tensor: 2 elements do not fill shape [3]"],
  [
    () => fromBytes(new Uint8Array(3), { dtype: "int16" }),
    "fromBytes: 3 bytes are not a whole number of int16 values",
  ],
  [() => t.add(tensor([1, 2])), "add: shapes [2, 3] and [2] do not broadcast"],
  [() => t.lt(tensor(new BigUint64Array(2))), "lt: shapes [2, 3] and [2] do not broadcast"],
  [() => t.add(128), "add: 128 does not fit int8"],
  [() => t.divmod(-129n), "divmod: -129n does not fit int8"],
  [() => flags.add(2 ** 31), "add: 2147483648 does not fit int32"],
  [
    () => long([65536, 1]).add(long([32768])),
    "add: shape [65536, 32768] is past the limit of 2147483647 elements",
  ],
  [() => t.reshape([4, -1]), "reshape: 6 elements do not fill shape [4, -1]"],
  [() => t.slice(":0").reshape([0, -1]), "reshape: 0 elements do not fill shape [0, -1]"],
  [() => t.reshape([-1, -1]), "reshape: shape [-1, -1] has more than one -1"],
  [() => t.reshape([-2, -3]), "reshape: shape [-2, -3] has a negative length"],
  [() => t.reshape([1.5, 4]), "reshape: each entry of the shape must be a whole number, not 1.5"],
  [() => long(Array(33).fill(1)), "broadcastTo: 33 axes are more than the limit of 32"],
  [() => t.broadcastTo([3]), "broadcastTo: shape [2, 3] does not broadcast to [3]"],
  [() => t.transpose([0, 2]), "transpose: axis 2 is out of range for 2 axes"],
  [() => t.transpose([0, -2]), "transpose: axes [0, -2] name an axis twice"],
  [() => t.transpose([0]), "transpose: axes [0] do not name all 2 axes"],
  [() => t.slice(0, -4), "slice: index -4 is out of range for axis 1 of length 3"],
  [() => t.slice(0, 0, 0), "slice: 3 indices are too many for shape [2, 3]"],
  [() => t.slice("...", "..."), 'slice: only one "..." is allowed'],
  [() => t.slice("::0"), "slice: a step cannot be zero"],
  [() => t.slice("1-2"), 'slice: "1-2" is not of the form "start:stop:step"'],
  [() => t.item(), "item: shape [2, 3] holds 6 values, not one"],
  [
    () => long([2 ** 27]).toArray(),
    "toArray: shape [134217728] is past the limit of 67108864 items; use data()",
  ],
];

for (const [name, rows] of [["TypeError", TYPE_ERRORS], ["RangeError", RANGE_ERRORS]]) {
  Deno.test(`each ${name} names the op and the cause`, async () => {
    for (const [mistake, message] of rows) {
      await assert.rejects(async () => await mistake(), { name, message: `Cannot run ${message}` });
    }
    assert.deepEqual(await t.toArray(), [[1, 2, 3], [4, 5, 6]]);
  });
}

Deno.test("an unknown device is refused with a list of the known ones", async () => {
  for (
    const mistake of [
      () => init("tpu"),
      () => t.to("tpu"),
      () => tensor(1, { device: "tpu" }),
      () => memory("tpu"),
    ]
  ) {
    const message = /^Cannot run \w+: there is no device "tpu"; the devices are \["cpu", "webgpu"/;
    await assert.rejects(async () => await mistake(), { name: "RangeError", message });
  }
  assert.equal(tensor(1).device, "cpu");
});

Deno.test("reads and `to` refuse options", async () => {
  const t = tensor([1]);
  for (const [op, ...args] of [["bytes"], ["data"], ["item"], ["toArray"], ["to", "cpu"]]) {
    await assert.rejects(t[op](...args, { dtype: "int8" }), {
      name: "TypeError",
      message: `Cannot run ${op}: unknown option "dtype"; it takes none`,
    });
  }
});
