// Runs a GPU schedule on the host, with the reference's kernels, and checks what a GPU would rely on.
import assert from "node:assert/strict";
import { loaderOf } from "../../backends/reference/elements.ts";
import { cpuBackend } from "../../backends/reference/mod.ts";
import { domainOf } from "../../compiler/fusion/ops.ts";
import { schedule } from "../../compiler/fusion/schedule.ts";
import { DTYPES } from "../../dispatch/dtype.ts";
import { isResult } from "../../dispatch/graph/graph.ts";
import { runTasks, taskFor } from "../../dispatch/graph/run.ts";
import { broadcastLayout } from "../../dispatch/layout.ts";
import { STORED_ARRAYS } from "../../dispatch/typed_arrays.ts";
import { allocateView, viewOver } from "../../dispatch/view.ts";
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

function checkLimits({ shape, axes, items }, graph, loads, stores, abilities) {
  const depths = [];
  for (const { kind, node, args = [] } of items) {
    const reduces = kind === "compute" && domainOf(graph[node]) !== undefined;
    if (reduces) assert.deepEqual(domainOf(graph[node]), { shape, axes });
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

function taskOf(kernel, graph, abilities) {
  const { shape, axes, items } = kernel, relay = (view, layout) => viewOver(view.storage, view.dtype, layout);
  const loaded = items.map(({ kind, node, input, layout }) =>
    kind === "load" ? relay(graph[node].inputs[input], layout) : undefined
  );
  const loads = loaded.filter(Boolean);
  const stores = kernel.stores.map(({ node, layout }) => relay(graph[node].outputs[0], layout));
  checkLimits(kernel, graph, loads, stores, abilities);

  function run() {
    const values = [...loaded];
    items.forEach((item, i) => {
      if (values[i]) return;
      const node = graph[item.node], { dtype } = node.outputs[0];
      const own = shape.map((length, axis) => domainOf(node) && axes.includes(axis) ? 1 : length);
      const output = allocateView(cpuBackend, dtype, own);
      const inputs = item.args.map((arg, k) => arg === undefined ? node.inputs[k] : values[arg]);
      taskFor({ ...node, inputs, outputs: [output] }).run();
      values[i] = relay(output, broadcastLayout(output, shape));
    });
    kernel.stores.forEach(({ item }, i) => store(values[item], stores[i]));
    values.forEach(({ storage }, i) => loaded[i] || storage.release());
  }
  return { op: "fuse", reads: loads.map((v) => v.storage), writes: stores.map((v) => v.storage), run };
}

/** Schedules a graph of CPU nodes for a GPU with these abilities, runs it, and returns the schedule. */
export function interpret(graph, abilities) {
  const steps = schedule(graph, abilities), written = new Set();
  const tasks = steps.map((step) =>
    typeof step === "number" ? taskFor(graph[step]) : taskOf(step, graph, abilities)
  );
  for (const { reads, writes } of tasks) {
    assert.ok(
      reads.every((storage) => !storage.pending || written.has(storage)),
      "written before it is read",
    );
    for (const storage of writes) assert.ok(!written.has(storage) && written.add(storage), "written once");
  }
  assert.ok(graph.filter(isResult).every(({ outputs }) => written.has(outputs[0].storage)));
  runTasks(tasks);
  return steps;
}
