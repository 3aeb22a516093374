import assert from "node:assert/strict";
import { Throttle } from "../../../backends/cpu/runtime/throttle.ts";
import { backendFor, useBackend } from "../../../dispatch/devices.ts";
import { describeDevice, eye, fuse, init, linalg, ones, random, scope } from "../../../mod.ts";
import { withInputs } from "./inputs.ts";
import { LARGE_CASES } from "./large_cases.ts";
import { insistOnSharing, shared, useAllThreads } from "./sharing.ts";
import { assertSameResults, newCpu, resultsOn } from "./support.ts";

insistOnSharing(7);

Deno.test("init caps the threads, and the next init lifts the cap (cpu)", async () => {
  const described = async (options) => (await init("cpu", options), describeDevice());
  assert.match(await described({ threads: 3 }), /1 of 3 threads/);
  assert.match(await described({ threads: 1 }), /one thread/);
  assert.match(await described({ threads: 1000 }), /of 7 threads/);
  assert.match(await described({ threads: 3, portable: true }), /one thread/);
  assert.match(await described(), /of 7 threads/);
});

Deno.test("init refuses a bad number of threads, and changes nothing (cpu)", async () => {
  await init("cpu", { threads: 2 });
  for (const threads of [0, -1]) {
    await assert.rejects(init("cpu", { threads }), /^RangeError: Cannot run init: threads must be 1 or more/);
  }
  for (const threads of [1.5, NaN, "2", null, true]) {
    await assert.rejects(init("cpu", { threads }), /^(Type|Range)Error: Cannot run init: threads must be/);
  }
  assert.match(describeDevice(), /of 2 threads/);
});

const ROUNDING_CASES = {
  "math functions": ({ any }) => {
    const x = any("float32", [100_003]);
    return [x.exp(), x.sin(), x.pow(x.flip()), fuse((t) => t.mul(t).add(t).tanh())(x)];
  },
  "statistics": ({ terms }) =>
    [[[300_007], 0], [[701, 257], 1], [[20_011, 13], 0]].flatMap(([shape, axis]) => {
      const x = terms("float32", shape), along = { axis };
      return [
        x.mean(along),
        x.variance(along),
        x.softmax(along),
        x.logsumexp(along),
        x.div(64).add(1).prod(along),
      ];
    }),
  "products cut for each thread": ({ terms }) =>
    terms("float32", [401, 523]).matmul(terms("float32", [523, 397])),
  "factorizations": ({ terms }) => {
    const a = terms("float32", [300, 300]),
      part = a.slice(":150", ":170"),
      many = terms("float64", [999, 5, 5]);
    const definite = a.matmul(a.transpose()).add(eye(300)), { eigh, qr, svd } = linalg;
    const factors = [qr(a), eigh(a), svd(part), svd(many)].flatMap(Object.values);
    return [linalg.solve(a, a.flip()), linalg.cholesky(definite), linalg.inv(many), ...factors];
  },
  "normal draws": () => random.normal([100_003], { seed: 1 }),
};

const cpu = newCpu();

for (const [name, make] of Object.entries({ ...LARGE_CASES, ...ROUNDING_CASES })) {
  Deno.test(`${name} have the same bits on any number of threads (cpu)`, async () => {
    const compute = withInputs(make, { rounds: true });
    cpu.configure({ threads: 1 });
    const expected = await resultsOn(cpu, compute);
    for (const threads of [2, 3, 7]) {
      cpu.configure({ threads });
      useBackend(cpu);
      useAllThreads(cpu);
      const { jobs } = shared;
      assertSameResults(await resultsOn(cpu, compute), expected, `${threads} threads`);
      assert(shared.jobs > jobs, `nothing was shared among ${threads} threads`);
    }
  });
}

Deno.test("a kernel's first jobs, which wait for the compiler, cost no threads (cpu)", async () => {
  await init("cpu", { threads: 2 });
  useAllThreads(backendFor());
  const { record } = Throttle.prototype, judged = [];
  using x = ones(2 ** 21);
  let records = 0;
  Throttle.prototype.record = () => void records++;
  try {
    for (let call = 0; call < 20; call++) judged.push(scope(() => (x.asinh(), records)));
  } finally {
    Throttle.prototype.record = record;
  }
  assert.deepEqual(judged.slice(0, 2), [0, 0]);
  assert.ok(records > 0);
});
