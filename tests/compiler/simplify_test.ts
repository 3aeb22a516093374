import assert from "node:assert/strict";
import { forRange, when } from "../../compiler/ir/control.ts";
import { localArray, variable } from "../../compiler/ir/memory.ts";
import { constant } from "../../compiler/ir/value.ts";
import { verify } from "../../compiler/ir/verify.ts";
import { dropDeadCode } from "../../compiler/passes/drop_dead_code.ts";
import { simplify } from "../../compiler/passes/simplify.ts";
import { countOf, kernelOf, nodesOf } from "./ir_support.ts";

function simplified(compute) {
  const kernel = dropDeadCode(simplify(kernelOf("uint32", compute)));
  verify(kernel);
  return kernel;
}

const localLoads = (kernel) =>
  nodesOf(kernel).filter(({ kind, place }) => kind === "load" && place.name === "held");

Deno.test("a value goes straight from a store to a load at the same constant index", () => {
  const kernel = simplified((x) => {
    const held = localArray("uint32", 8, "held");
    held.store(constant("uint32", 2).mul(3).add(1), x);
    return held.load(7);
  });
  assert.deepEqual(nodesOf(kernel).map(({ place }) => place.name), ["input", "output"]);
});

Deno.test("a store that may come in between keeps the load", () => {
  const stores = [
    (held, y) => held.store(y, y),
    (held, y) => when(y.gt(0), () => held.store(0, y)),
    (held, y) => when(y.gt(0), () => {}, () => held.store(0, y)),
    (held, y) => forRange(0, y, 1, () => held.store(0, y)),
  ];
  for (const store of stores) {
    const kernel = simplified((x, y) => {
      const held = localArray("uint32", 2, "held");
      held.store(0, x);
      store(held, y);
      return held.load(0);
    });
    assert.equal(localLoads(kernel).length, 1, `${store}`);
  }
});

Deno.test("a loop loads what its last round stored", () => {
  const kernel = simplified((x, y) => {
    const held = localArray("uint32", 1, "held");
    held.store(0, x);
    forRange(0, y, 1, () => held.store(0, held.load(0).mul(y)));
    return held.load(0);
  });
  assert.equal(localLoads(kernel).length, 2);
});

Deno.test("what a branch computes is not used after it, and no shuffle is shared", () => {
  const kernel = simplified((x, y) => {
    const result = variable(x.shuffleXor(1));
    when(y.gt(0), () => result.set(x.mul(y).add(x.shuffleXor(1))));
    return result.get().add(x.mul(y));
  });
  assert.deepEqual(["mul", "shuffleXor"].map((op) => countOf(kernel, op)), [2, 2]);
});

Deno.test("folding makes no constant index, count or divisor that is out of range", () => {
  const kernel = simplified((x) => {
    const far = constant("uint32", 8).mul(5), held = localArray("uint32", 2, "held");
    return x.shl(far).div(far.sub(40)).add(held.load(far));
  });
  const users = nodesOf(kernel).filter(({ op, kind, place }) =>
    ["shl", "div"].includes(op) || kind === "load" && place.name === "held"
  );
  assert.deepEqual(users.map(({ args }) => args.at(-1).constant), [undefined, undefined, undefined]);
});
