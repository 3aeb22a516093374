// The planner and the windows only rearrange a loop: each must visit the same tuples of places.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { classifyWalk, planIteration, resultStrides } from "../../dispatch/plan.ts";
import { splitToFit, WINDOW_ALIGNMENT, windowOf } from "../../dispatch/windows.ts";

const SETTINGS = { seed: 1, numRuns: 300 };

function placesOf(shape, { offset, strides }) {
  const along = (place, axis) => Array.from({ length: shape[axis] }, (_, i) => place + i * strides[axis]);
  return shape.reduce((places, _, axis) => places.flatMap((place) => along(place, axis)), [offset]);
}

function visitsOf({ shape, walks }) {
  const places = walks.map((walk) => placesOf(shape, walk));
  return places[0].map((_, i) => places.map((list) => list[i]).join());
}

/** A layout with its axes stored in any order, each taking one of `steps`. */
function layouts(shape, steps) {
  const axes = shape.map((_, axis) => axis);
  const orders = fc.oneof(
    fc.constant(axes.toReversed()),
    fc.shuffledSubarray(axes, { minLength: axes.length }),
  );
  return fc.tuple(orders, fc.tuple(...axes.map(() => fc.constantFrom(...steps))), fc.nat(300))
    .map(([order, taken, offset]) => {
      const strides = [];
      let pitch = 1;
      for (const axis of order) {
        strides[axis] = pitch * taken[axis];
        if (taken[axis] < 0) offset -= strides[axis] * (shape[axis] - 1);
        pitch *= shape[axis] * Math.abs(taken[axis] || 1);
      }
      return { shape, strides, offset };
    });
}

/** A dense output, then inputs that broadcast to it. */
function operands(maxLength, maxRank) {
  return fc.array(fc.integer({ min: 1, max: maxLength }), { maxLength: maxRank }).chain((shape) => {
    const shapes = fc.tuple(fc.nat(shape.length), ...shape.map((n) => fc.constantFrom(n, n, 1)))
      .map(([dropped, ...lengths]) => lengths.slice(dropped));
    const inputs = fc.oneof(fc.constant(shape), shapes).chain((own) => layouts(own, [1, 1, 1, -1, 3, 0]));
    return fc.tuple(layouts(shape, [1]), fc.array(inputs, { minLength: 1, maxLength: 3 })).map((all) =>
      all.flat()
    );
  });
}

Deno.test("a plan visits what broadcasting says, in the output's order, with no axes left to merge", () => {
  const property = fc.property(operands(4, 5), (all) => {
    const { shape } = all[0], plan = planIteration(all);
    const walks = all.map((layout) => ({
      offset: layout.offset,
      strides: shape.map((_, a) =>
        layout.shape.at(a - shape.length) > 1 ? layout.strides.at(a - shape.length) : 0
      ),
    }));
    assert.deepEqual(visitsOf(plan).sort(), visitsOf({ shape, walks }).sort());
    assert.equal(classifyWalk(plan.shape, plan.walks[0]), "contiguous");
    for (let axis = 1; axis < plan.shape.length; axis++) {
      assert.ok(plan.shape[axis - 1] > 1 && plan.shape[axis] > 1);
      assert.ok(plan.walks.some(({ strides }) => strides[axis - 1] !== strides[axis] * plan.shape[axis]));
    }
  });
  return fc.assert(property, SETTINGS);
});

Deno.test("a walk's class says which places it visits", () => {
  const property = fc.property(operands(4, 4), (all) => {
    const { shape, walks } = planIteration(all);
    for (const walk of walks) {
      const steps = placesOf(shape, walk).map((place) => place - walk.offset);
      const unlessContiguous = steps.every((step) => step === 0) ? "broadcast" : "strided";
      assert.equal(
        classifyWalk(shape, walk),
        steps.every((step, i) => step === i) ? "contiguous" : unlessContiguous,
      );
    }
  });
  return fc.assert(property, SETTINGS);
});

Deno.test("a result is dense, and in the order of a dense input", () => {
  const property = fc.property(operands(4, 4), ([dense, ...inputs]) => {
    const { shape } = dense, places = placesOf(shape, { offset: 0, strides: resultStrides(shape, inputs) });
    assert.deepEqual(places.toSorted((a, b) => a - b), [...places.keys()]);
    const following = { offset: dense.offset, strides: resultStrides(shape, [dense]) };
    assert.deepEqual(placesOf(shape, following), placesOf(shape, dense));
  });
  return fc.assert(property, SETTINGS);
});

Deno.test("pieces cover an iteration once, and their windows are aligned, tight and within the limit", () => {
  const widths = fc.array(fc.constantFrom(1, 2, 4, 8), { minLength: 4, maxLength: 4 });
  const work = fc.oneof(operands(2000, 1), operands(40, 2), operands(10, 3));
  const property = fc.property(work, widths, fc.constantFrom(256, 512, 4096), (all, bytes, limit) => {
    const plan = planIteration(all), pieces = splitToFit(plan, bytes, limit);
    assert.deepEqual(pieces.flatMap(visitsOf).sort(), visitsOf(plan).sort());
    for (const { shape, walks } of pieces) {
      walks.forEach((walk, i) => {
        const { byteOffset, byteLength, offset } = windowOf(shape, walk, bytes[i]);
        assert.ok(
          byteLength <= limit && byteOffset % WINDOW_ALIGNMENT === 0 && byteLength % WINDOW_ALIGNMENT === 0,
        );
        assert.equal(byteOffset + offset * bytes[i], walk.offset * bytes[i]);
        const starts = placesOf(shape, { ...walk, offset }).map((place) => place * bytes[i]);
        const margins = [Math.min(...starts), byteLength - Math.max(...starts) - bytes[i]];
        assert.ok(margins.every((margin) => margin >= 0 && margin < WINDOW_ALIGNMENT));
      });
    }
  });
  return fc.assert(property, SETTINGS);
});

Deno.test("a contiguous iteration of any length is cut at whole vectors, and only if it must be", () => {
  const property = fc.property(fc.integer({ min: 1, max: 2 ** 31 - 1 }), (size) => {
    const layout = { shape: [size], strides: [1], offset: 0 }, limit = 2 ** 27;
    const pieces = splitToFit(planIteration([layout, layout]), [1, 8], limit);
    assert.equal(pieces.length === 1, size * 8 <= limit);
    let next = 0;
    for (const { shape, walks } of pieces) {
      assert.ok(walks[0].offset === next && next % 16 === 0);
      next += shape[0];
    }
    assert.equal(next, size);
  });
  return fc.assert(property, SETTINGS);
});
