import assert from "node:assert/strict";
import { compile, complex, concat, fuse, memory, scope, type Tensor, tensor } from "../../../mod.ts";
import { assertSameAsReference } from "../../support/check.ts";
import { onEachDevice, testEachBackend } from "../../support/each_backend.ts";

/** Small whole parts, whose products and sums are exact. */
function draw(shape: number[], seed: number): Tensor {
  const values = Array.from(
    { length: shape.reduce((a, b) => a * b) },
    (_, i) => ({ re: (i * seed) % 7 - 3, im: (i + seed) % 5 - 2 }),
  );
  return tensor(values, { shape });
}

const CHAINS: readonly (readonly [kernels: number, (a: Tensor, b: Tensor) => unknown])[] = [
  [1, (a, b) => a.mul(b).add(a.conj()).mul({ re: 1, im: 2 })],
  [1, (a, b) => a.mul(b).transpose().slice("::-2").add(1)],
  [1, (a, b) => a.mul(b).imag().square().sum()],
  [1, (a, b) => [a.add(b), a.add(b).eq(0), a.sub(b)]],
  [1, (a) => complex(a.real(), a.real())],
  [2, (a, b) => a.mul(b).sum(0)],
];

testEachBackend("a complex chain is one kernel, and has the reference's bits", async (tested) => {
  const backend = await tested.use();
  for (const [count, chain] of CHAINS) {
    await tested.use();
    const { kernels } = scope(() => fuse(chain).explain(draw([9, 7], 2), draw([7], 3)));
    assert.equal(kernels.length, count, `${chain}`);
    // A browser refuses a buffer that is bound twice for writing.
    if (chain === CHAINS[0][1] && kernels[0].wgsl) {
      assert.equal(kernels[0].wgsl.match(/read_write/g).length, 1);
    }
    await assertSameAsReference(backend, () => fuse(chain)(draw([9, 7], 2), draw([7], 3)));
  }
});

testEachBackend(
  "it may stand beside products, takes and assemblies, and past a device's limits",
  async (tested) => {
    const backend = await tested.use({ maxBindingBytes: 2048, maxWorkgroups: 2, maxStorageBuffers: 8 });
    const work = fuse((z: Tensor, x: Tensor) => [
      z.mul(2).add(z.flip()),
      complex(x.matmul(x.transpose()), 1),
      complex(2, x.take([2, 0, 1], { axis: 0 })),
      complex(concat([x, x.neg()]), 3),
    ]);
    await assertSameAsReference(backend, () => work(draw([37, 19], 2), draw([5, 21], 3).real()));
  },
);

onEachDevice("a compiled step updates a donated complex state", async () => {
  using step = compile(
    (z: Tensor, at: Tensor) => z.mul({ re: 0, im: 1 }).with([{ start: at, length: 1 }], 5),
    { donate: [0] },
  );
  const at = tensor(1, { dtype: "int32" }), live: number[] = [];
  let z = tensor([{ re: 1, im: 2 }, 0]);
  for (let i = 0; i < 3; i++) {
    const old = z;
    z = step(z, at);
    assert.throws(() => old.neg(), /donated/);
    live.push(memory().live);
  }
  assert.deepEqual(await z.toArray(), [{ re: 2, im: -1 }, { re: 5, im: 0 }]);
  assert.equal(live[2], live[1]);
});
