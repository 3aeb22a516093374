// Each example's job against plain JavaScript, on both devices, and each example as a script.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { normalize, search } from "../../examples/embedding_search.ts";
import { imageStatistics } from "../../examples/image_statistics.ts";
import { simulate } from "../../examples/particles.ts";
import { fit } from "../../examples/regression.ts";
import { summarize } from "../../examples/tables.ts";
import { init, memory, scope, tensor } from "../../mod.ts";
import { gpuTest } from "../support/gpu_test.ts";

const range = (length, fn = (i) => i) => Array.from({ length }, (_, i) => fn(i));
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const dot = (a, b) => total(a.map((value, i) => value * b[i]));

/** Rows of float32 values in (-1, 1), from a Lehmer generator. */
function noise(rows, columns, seed) {
  const next = () => Math.fround((seed = seed * 48271 % 2147483647) / 2 ** 30 - 1);
  return range(rows, () => range(columns, next));
}

function assertClose(found, expected, tolerance) {
  assert.equal(found.length, expected.length);
  assert.ok(
    found.every((value, i) => Object.is(value, expected[i]) || Math.abs(value - expected[i]) <= tolerance),
    `${found} is not ${expected}`,
  );
}

function testOnBoth(name, check) {
  for (const [device, test] of [["cpu", Deno.test], ["webgpu", gpuTest]]) {
    test(`${name}, on ${device}`, async () => {
      await init(device);
      await scope(check);
      assert.equal(memory().live, 0);
    });
  }
}

testOnBoth("image statistics equal those of a loop", async () => {
  const pixels = noise(61 * 47, 3, 1).map((rgb) =>
    rgb.map((value, c) => Math.floor(256 * Math.abs(value) ** (c + 1)))
  );
  const { mean, std, histogram } = imageStatistics(tensor(pixels, { dtype: "uint8", shape: [61, 47, 3] }));
  const channels = range(3, (c) => pixels.map((rgb) => rgb[c]));
  const means = channels.map((values) => total(values) / values.length);
  const deviations = channels.map((values, c) =>
    Math.sqrt(total(values.map((v) => (v - means[c]) ** 2)) / values.length)
  );
  assertClose(await mean.toArray(), means, 3e-4);
  assertClose(await std.toArray(), deviations, 3e-4);
  assert.deepEqual(
    await histogram.toArray(),
    channels.map((values) => range(8, (bin) => values.filter((value) => value >> 5 === bin).length)),
  );
});

testOnBoth("embedding search finds what a full sort finds", async () => {
  const corpus = noise(700, 24, 2), queries = noise(4, 24, 3);
  const { values, indices } = search(normalize(tensor(corpus)), tensor(queries), 5);
  const similarity = queries.map((q) =>
    corpus.map((row) => dot(q, row) / Math.sqrt(dot(q, q) * dot(row, row)))
  );
  const best = similarity.map((scores) => range(700).sort((a, b) => scores[b] - scores[a]).slice(0, 5));
  assert.deepEqual(await indices.toArray(), best);
  assertClose(await values.data(), best.flatMap((rows, q) => rows.map((row) => similarity[q][row])), 2e-6);
});

testOnBoth("particles end on the bits that float32 arithmetic gives", async () => {
  const f = Math.fround, [heights, velocities] = noise(2, 501, 4), dt = f(0.01);
  const found = simulate(tensor(heights).abs(), tensor(velocities), 150, 0.01);
  const expected = range(501, (i) => {
    let height = Math.abs(heights[i]), velocity = velocities[i];
    for (let step = 0; step < 150; step++) {
      velocity = f(velocity - f(f(f(velocity * f(0.1)) + f(9.81)) * dt));
      height = f(height + f(velocity * dt));
      if (height < 0) [height, velocity] = [-height, f(velocity * f(-0.8))];
    }
    return [height, velocity];
  });
  for (const part of [0, 1]) {
    assert.deepEqual(
      await found[part].toArray(),
      expected.map((state) => state[part]),
    );
  }
});

testOnBoth("gradient descent reaches the solution of the normal equations", async () => {
  const [a, b, errors] = noise(3, 400, 5),
    y = range(400, (i) => Math.fround(2 * a[i] - 3 * b[i] + errors[i]));
  const weights = fit(tensor([a, b]).transpose(), tensor(y), { steps: 60, rate: 0.5 });
  const [aa, ab, bb, ay, by] = [dot(a, a), dot(a, b), dot(b, b), dot(a, y), dot(b, y)];
  const solution = [ay * bb - by * ab, by * aa - ay * ab].map((value) => value / (aa * bb - ab * ab));
  assertClose(await weights.toArray(), solution, 1e-5);
});

testOnBoth("the summary of a table is that of pandas", async () => {
  // From pandas 3.0.6: merge(how="left"), groupby().agg(["mean", "max"]) and rolling(5, min_periods=1).mean().
  // deno-fmt-ignore
  const expected = {
    bySensor: {keys: [1152921504606846976n, 1152921504606846977n, 1152921504606846978n,
      1152921504606846980n], mean: [17.9375, 15.678571428571429, 16.15625, NaN], max: [32.0, 22.75, 26.0,
      NaN]},
    byHour: {keys: [472222n, 472223n, 472224n, 472225n], mean: [17.1875, 15.805555555555555, 12.5, 24.875],
      max: [26.0, 22.75, 20.75, 32.0]},
    rolling: [5.0, NaN, 25.25, 25.25, 25.625, 21.25, 21.25, 17.25, 14.875, 13.875, 14.333333333333, 16.4375,
      15.4375, 18.0, 16.0, 12.75, 12.0, 13.375, 16.0, 16.8125, 16.6875, 15.416666666667, 13.1875, 13.0625,
      11.0, 13.625, 13.625, 20.75, NaN, NaN, NaN, 17.0, 17.0, 17.375, 22.25, 22.25],
    histogram: [6, 2, 3, 5, 2, 1],
  };
  const column = (dtype, fn) => tensor(range(40, fn), { dtype });
  // A float64 could not tell these keys apart. Sensor 4 has no offset, and sensor 3 no reading.
  const found = await summarize({
    sensor: column("int64", (i) => 2n ** 60n + BigInt(i * i % 7)),
    time: column(
      "int64",
      (i) => 1_700_000_000_000_000_001n + BigInt(i * 17 % 40) * (3_600_000_000_000n / 13n),
    ),
    value: column("float64", (i) => i % 3 === 1 ? NaN : i * 29 % 37 * 0.75 + 4),
  }, {
    id: tensor([2n, 0n, 3n, 1n]).add(2n ** 60n),
    offset: tensor([0.5, -1, 9, 2.25], { dtype: "float64" }),
  });
  for (const by of ["bySensor", "byHour"]) {
    assert.deepEqual(await found[by].keys.toArray(), expected[by].keys);
    assert.deepEqual(await found[by].max.toArray(), expected[by].max);
    assertClose(await found[by].mean.toArray(), expected[by].mean, 1e-12);
  }
  assertClose(await found.rolling.toArray(), expected.rolling, 1e-12);
  assert.deepEqual(await found.histogram.toArray(), expected.histogram);
});

/** Runs an example with no permissions, and gives a way to find the first numbers after a label. */
async function run(name) {
  const args = ["run", "--no-prompt", fileURLToPath(new URL(`../../examples/${name}.ts`, import.meta.url))];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } })
    .output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  const out = new TextDecoder().decode(stdout);
  return (label, count) => out.split(`${label}:`)[1].match(/-?[\d.]+/g).slice(0, count).map(Number);
}

Deno.test("each example, run as a script, recovers what it put in its data", async () => {
  assertClose((await run("image_statistics"))("Mean", 3), [64, 128, 192], 0.5);
  const nearest = (await run("embedding_search"))("Nearest rows", 9);
  assert.deepEqual([nearest[0], nearest[3], nearest[6]], [7, 1234, 9999]);
  assertClose((await run("regression"))("Fitted", 4), [2, -3, 0.5, 1], 0.01);
  assertClose((await run("tables"))("Mean by sensor", 3), [15, 20, 25], 0.03);
  const energy = await run("particles"), [before] = energy("J/kg", 1), [after] = energy("After 3 s", 1);
  assertClose([before], [5 * 9.81 + 0.5], 1);
  assert.ok(after > 0 && after < 0.8 * before, `${after} J/kg are left`);
});
