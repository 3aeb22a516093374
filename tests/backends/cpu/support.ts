// Runs the same work on several backends, and compares the results.
import assert from "node:assert/strict";
import { Cpu } from "../../../backends/cpu/mod.ts";
import { referenceBackend } from "../../../backends/reference/mod.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { evaluate } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";

export function newCpu(settings = {}, options = {}) {
  const cpu = new Cpu(settings);
  cpu.configure(options);
  return cpu;
}

export function resultsOn(backend, compute) {
  useBackend(backend);
  return evaluate(compute);
}

export function assertSameResults(actual, expected, where) {
  assert(expected.length > 0);
  assert.equal(actual.length, expected.length);
  expected.forEach((result, i) => {
    const difference = findDifference(actual[i], result, "exact");
    assert(!difference, `result ${i}, ${where}: ${difference?.message}`);
  });
}

/** `backends` are by name. */
export async function assertAsReference(backends, compute) {
  const expected = await resultsOn(referenceBackend, compute);
  for (const [name, backend] of Object.entries(backends)) {
    assertSameResults(await resultsOn(backend, compute), expected, name);
  }
}

/** Runs `fn` while a property has another value. */
export async function withProperty(object, name, value, fn) {
  const before = Object.getOwnPropertyDescriptor(object, name);
  Object.defineProperty(object, name, { value, configurable: true, writable: true });
  try {
    return await fn();
  } finally {
    if (before) Object.defineProperty(object, name, before);
    else delete object[name];
  }
}
