// The random programs of the tests of gradients and `vmap` must know every op.
import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";
import { DRAWN_OPS } from "../../support/op_calls.ts";
import { FLOAT_OPS } from "../../support/smooth_programs.ts";

const words = (text) => text.split(/\s+/);

const ASYNCHRONOUS = words("maskedSelect nonzero unique uniqueAll uniqueCounts uniqueInverse");
const CREATORS = words("arange empty eye fromBytes full linspace ones random tensor zeros");
/** The programs are real. tests/ops/complex/ has those with complex numbers. */
const COMPLEX = ["complex"];
const NO_OPS = words(
  `Tensor broadcastShapes canCast finfo iinfo isDtype resultType describeDevice init keep memory
  scope decodeNpy decodeNpz decodeSafetensors decodeSafetensorsMetadata encodeNpy encodeNpz encodeSafetensors
  inspectFile load picture save tree fft linalg nn optim
  checkpoint compile customVjp fuse grad hessian jacobian jvp valueAndGrad vjp vmap`,
);

Deno.test("every synchronous op on tensors can occur in a random program", () => {
  // By function and not by name, so that an alias counts.
  const known = new Set(
    [...DRAWN_OPS, ...ASYNCHRONOUS, ...CREATORS, ...COMPLEX, ...NO_OPS].map((name) => tenon[name]),
  );
  const unknown = Object.keys(tenon).filter((name) => !known.has(tenon[name]));
  assert.deepEqual(unknown, [], "tests/support/op_calls.ts must say how to call these");
});

Deno.test("only the ops that give no floats are left out of the programs with gradients", () => {
  const expected = words(
    `eq ne lt le gt ge signbit isNaN isInf isFinite bitwiseAnd bitwiseOr bitwiseXor bitwiseNot
    leftShift rightShift logicalAnd logicalOr logicalXor logicalNot isClose allClose any all countNonzero argmin
    argmax argsort searchsorted isin lexsort`,
  );
  assert.deepEqual(DRAWN_OPS.filter((op) => !FLOAT_OPS.includes(op)).sort(), expected.sort());
});
