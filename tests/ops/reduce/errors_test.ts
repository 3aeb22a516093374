import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";

const SOFTMAXES = ["softmax", "logSoftmax"], SEARCHES = ["argmin", "argmax"], SPREADS = ["variance", "std"];
const PLAIN = ["sum", "prod", "mean", "min", "max", "any", "all", "countNonzero", "logsumexp"];

for (const op of [...PLAIN, ...SEARCHES, ...SPREADS, ...SOFTMAXES]) {
  Deno.test(`${op} refuses bad arguments by name, and keeps no memory`, () => {
    using t = tenon.tensor([[1, 2, 3], [4, 5, 6]]);
    const disposed = tenon.tensor([1]);
    disposed.dispose();
    const before = tenon.memory().live;
    const refuses = (type, cause, ...args) =>
      assert.throws(() => tenon[op](...args), (error) => {
        assert(error instanceof type && error.message.includes(op), String(error));
        return cause.test(error.message);
      });
    for (const operand of [undefined, null, 3, [1, 2]]) refuses(TypeError, /tensor/i, operand);
    refuses(TypeError, /disposed/, disposed);
    for (const axis of [2, -3]) refuses(RangeError, /out of range/, t, axis);
    for (const axis of [0.5, NaN]) refuses(RangeError, /whole number/, t, { axis });
    for (const axis of ["0", null, 0n, [[0]]]) refuses(TypeError, /number/, t, { axis });
    for (const options of [null, "0", true]) refuses(TypeError, /options/, t, options);
    refuses(RangeError, /twice/, t, { axis: [1, -1] });
    refuses(TypeError, /unknown option "keepDims"/, t, { keepDims: true });
    refuses(TypeError, SOFTMAXES.includes(op) ? /unknown option/ : /true or false/, t, { keepdims: 1 });
    refuses(TypeError, SPREADS.includes(op) ? /must be a number/ : /unknown option/, t, { correction: "1" });
    if (SPREADS.includes(op)) refuses(RangeError, /finite/, t, { correction: NaN });
    if (SEARCHES.includes(op)) refuses(TypeError, /one number/, t, { axis: [0] });
    assert.equal(typeof before, "number");
    assert.equal(tenon.memory().live, before);
    tenon[op](t).dispose();
    assert.equal(tenon.memory().live, before);
  });
}
