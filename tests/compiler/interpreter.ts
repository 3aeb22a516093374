// Runs a GPU schedule on the host, with the reference's kernels, and checks what a GPU would rely on.
import assert from "node:assert/strict";
import { loaderOf } from "../../backends/reference/elements.ts";
import { targetFor } from "../../backends/webgpu/target.ts";
import { domainOf } from "../../compiler/fusion/ops.ts";
import { relocate } from "../../compiler/fusion/relocate.ts";
import { schedule } from "../../compiler/fusion/schedule.ts";
import { DTYPES } from "../../dispatch/dtype.ts";
import { stepFor } from "../../dispatch/graph/executable.ts";
import { operandIn, viewIn } from "../../dispatch/graph/outline.ts";
import { broadcastLayout } from "../../dispatch/layout.ts";
import { findKernel } from "../../dispatch/registry.ts";
import { STORED_ARRAYS } from "../../dispatch/typed_arrays.ts";
import { newView } from "../../dispatch/view.ts";
import { fitsAnywhere } from "../../dispatch/windows.ts";

/** The element that each position of a layout lies on, in row-major order. */
export function placesOf({ shape, strides, offset }) {
  let places = [offset];
  shape.forEach((length, axis) => {
    const next = [];
    for (const at of places) for (let i = 0; i < length; i++) next.push(at + i * strides[axis]);
    places = next;
  });
  return places;
}

function checkBounds({ shape, strides, offset, dtype, storage }) {
  const reach = (side) =>
    shape.reduce((at, length, axis) => at + side(0, (length - 1) * strides[axis]), offset);
  assert.ok(reach(Math.min) >= 0 && reach(Math.max) < storage.byteLength / DTYPES[dtype].bytes, "in bounds");
}

function store(from, to) {
  const width = DTYPES[to.dtype].bytes,
    sources = placesOf(from),
    written = new Uint8Array(to.storage.byteLength);
  const source = new Uint8Array(from.storage.memory), target = new Uint8Array(to.storage.memory);
  const load = loaderOf(to.dtype);
  assert.equal(from.dtype, to.dtype);
  // Values are compared, not bytes: the sign and payload of a NaN vary with how far V8 has optimised a loop.
  const [values, stored] = [source, target].map(({ buffer }) => new STORED_ARRAYS[to.dtype](buffer));
  placesOf(to).forEach((place, i) => {
    const same = () => Object.is(load(stored[place]), load(values[sources[i]]));
    if (written[place * width] && !same()) assert.fail("one element is stored with two values");
    for (let byte = 0; byte < width; byte++) {
      target[place * width + byte] = source[sources[i] * width + byte];
      written[place * width + byte] = 1;
    }
  });
  assert.ok(written.every(Boolean), "every element is stored");
}

function checkLimits({ shape, axes, items }, outline, loads, stores, abilities) {
  const depths = [];
  for (const { kind, node, args = [] } of items) {
    const reduces = kind === "compute" && domainOf(outline[node]) !== undefined;
    if (reduces) assert.deepEqual(domainOf(outline[node]), { shape, axes });
    depths.push(Math.max(0, ...args.map((arg) => depths[arg] ?? 0)) + Number(reduces));
  }
  const storesElements = stores.some(({ strides }) => axes?.some((axis) => strides[axis] !== 0));
  const passes = Math.max(...depths) + Number(storesElements), operands = [...loads, ...stores];
  assert.equal(axes !== undefined, Math.max(...depths) > 0);
  assert.ok(items.length <= 256 && passes <= 4);
  assert.ok(operands.length + Number(passes === 1) <= abilities.maxStorageBuffers);
  for (const view of operands) {
    assert.deepEqual(view.shape, shape);
    checkBounds(view);
    if (passes < 2) continue;
    const row = shape.map((length, axis) => axes.includes(axis) ? length : 1);
    assert.ok(fitsAnywhere(row, view, DTYPES[view.dtype].bytes, abilities.maxBindingBytes), "a row fits");
  }
}

function stepOf(kernel, outline, abilities) {
  const { shape, axes, items } = kernel;
  const loaded = items.map(({ kind, node, input }) =>
    kind === "load" ? outline[node].inputs[input] : undefined
  );

  function launch(frame) {
    const { backend, calls } = frame, layouts = relocate(kernel, outline, frame.offsets);
    const values = loaded.map((slot, i) => slot && viewIn(frame, slot, layouts[i]));
    const stores = kernel.stores.map(({ node, layout }) => viewIn(frame, outline[node].outputs[0], layout));
    checkLimits(kernel, outline, values.filter(Boolean), stores, abilities);
    items.forEach((item, i) => {
      if (values[i]) return;
      const node = outline[item.node], { stub, attributes } = calls[item.node];
      const own = shape.map((length, axis) => domainOf(node) && axes.includes(axis) ? 1 : length);
      const output = newView(backend, node.outputs[0].dtype, own);
      output.storage.allocate();
      const inputs = item.args.map((arg, k) =>
        arg === undefined ? operandIn(frame, node.inputs[k]) : values[arg]
      );
      findKernel(stub, backend.device)({ backend, inputs, outputs: [output], attributes });
      values[i] = { ...output, ...broadcastLayout(output, shape) };
    });
    kernel.stores.forEach(({ item }, i) => store(values[item], stores[i]));
    values.forEach(({ storage }, i) => loaded[i] || storage.release());
  }
  return {
    call: kernel.stores[0].node,
    reads: loaded.filter(Boolean).map(({ storage }) => storage),
    writes: kernel.stores.map(({ node }) => outline[node].outputs[0].storage),
    suits: (offsets) => relocate(kernel, outline, offsets) !== undefined,
    launch,
  };
}

/** Schedules an outline for a GPU with these abilities. Gives the schedule, and steps that run it on the host. */
export function interpret(outline, abilities) {
  const entries = schedule(outline, targetFor(abilities)), written = new Set();
  const pending = new Set(outline.flatMap(({ outputs }) => outputs.map(({ storage }) => storage)));
  const steps = entries.map((entry) =>
    typeof entry === "number" ? stepFor(outline, entry) : stepOf(entry, outline, abilities)
  );
  for (const { reads, writes } of steps) {
    assert.ok(
      reads.every((storage) => !pending.has(storage) || written.has(storage)),
      "written before it is read",
    );
    for (const storage of writes) assert.ok(!written.has(storage) && written.add(storage), "written once");
  }
  assert.ok(outline.every(({ isResult, outputs }) => !isResult || written.has(outputs[0].storage)));
  return { entries, steps };
}
