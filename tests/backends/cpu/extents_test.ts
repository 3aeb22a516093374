import assert from "node:assert/strict";
import { Extents } from "../../../backends/cpu/runtime/extents.ts";
import { Random } from "../../support/random.ts";

Deno.test("extents give the lowest range that fits, as a map of each address would", () => {
  const START = 2 ** 31 - 100, LENGTH = 200, random = new Random(1);
  const extents = new Extents(START, START + LENGTH), map = Array(LENGTH).fill("."), taken = [];
  let top = START;
  for (let step = 0; step < 5000; step++) {
    if (taken.length > 0 && random.oneIn(2)) {
      const [[at, size]] = taken.splice(random.between(0, taken.length - 1), 1);
      extents.give(START + at, size);
      map.fill(".", at, at + size);
      continue;
    }
    const size = random.between(1, 40), at = map.join("").indexOf(".".repeat(size));
    assert.equal(extents.take(size), at < 0 ? undefined : START + at);
    if (at < 0) continue;
    map.fill("#", at, at + size);
    taken.push([at, size]);
    assert.equal(extents.top, top = Math.max(top, START + at + size));
  }
  for (const [at, size] of taken) extents.give(START + at, size);
  assert.equal(extents.take(LENGTH), START);
  assert.equal(extents.take(1), undefined);
});
