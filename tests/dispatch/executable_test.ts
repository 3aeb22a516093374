import assert from "node:assert/strict";
import { backendFor } from "../../dispatch/devices.ts";
import { ExecutableCache } from "../../dispatch/graph/cache.ts";
import { Executable, stepFor } from "../../dispatch/graph/executable.ts";
import { splitGraph } from "../../dispatch/graph/outline.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { newView } from "../../dispatch/view.ts";
import { init, memory } from "../../mod.ts";

await init("reference");
const backend = backendFor("reference");
const plainSteps = (outline) => outline.map((_, call) => stepFor(outline, call));

function viewOf(values) {
  const view = newView(backend, "int32", [values.length]);
  view.storage.allocate();
  new Int32Array(view.storage.memory).set(values);
  return view;
}

/** `-(x * 10)`, of which only the last value is held. */
function chainOn(x) {
  const [scaled, result] = [0, 1].map(() => newView(backend, "int32", x.shape));
  scaled.storage.release();
  return splitGraph(backend, [
    { op: "mul", stub: { name: "mul" }, inputs: [x, scalarOperand("int32", 10)], outputs: [scaled] },
    { op: "neg", stub: { name: "neg" }, inputs: [scaled], outputs: [result] },
  ]);
}

Deno.test("an executable runs again on other storages, offsets and scalars, and frees its intermediates", () => {
  const { outline, frame } = chainOn({ ...viewOf([1, 2, 3]), shape: [2] });
  const executable = new Executable(plainSteps(outline), frame.offsets);
  const valuesAfter = (frame) => {
    const { live } = memory("reference");
    executable.run(frame);
    assert.equal(memory("reference").live, live + 8);
    return [...new Int32Array(frame.storages[2].memory, 0, 2)];
  };
  assert.deepEqual(valuesAfter(frame), [-10, -20]);
  const storages = [viewOf([5, 6, 7]).storage, frame.storages[1], newView(backend, "int32", [2]).storage];
  const other = { ...frame, storages, offsets: [1, 0], scalars: [scalarOperand("int32", 3)] };
  assert.deepEqual(valuesAfter(other), [-18, -21]);
});

Deno.test("the cache keeps the executables used last, within its bound", () => {
  const cache = new ExecutableCache(plainSteps, 1000);
  const executableFor = (length) => {
    const { outline, frame } = chainOn(newView(backend, "int32", [length]));
    return cache.get(outline, frame);
  };
  const [often, once] = [executableFor(2), executableFor(3)];
  for (let length = 4; length < 100; length++) {
    assert.equal(executableFor(length), executableFor(length));
    assert.equal(executableFor(2), often);
  }
  assert.notEqual(executableFor(3), once);
});
