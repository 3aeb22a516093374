// Group-by, a join, a rolling mean and a histogram of sensor readings: deno run examples/tables.ts
import { arange, describeDevice, full, init, random, scope, type Tensor, tensor } from "../mod.ts";

type Keys = Tensor<"int64">;
/** NaN stands for a missing value. */
type Values = Tensor<"float64">;

const HOUR = 3_600_000_000_000n;

/** Each distinct key, with the mean and the maximum of its values. */
async function groupBy(column: Keys, values: Values) {
  const { values: keys, inverseIndices: groups } = await column.uniqueInverse();
  const present = values.isNaN().logicalNot(), length = keys.size;
  const counts = groups.bincount({ length, weights: present });
  const sums = groups.bincount({ length, weights: present.where(values, 0) });
  const largest = full([length], -Infinity).scatter(groups, present.where(values, -Infinity), {
    combine: "max",
  });
  return { keys, mean: sums.div(counts), max: counts.gt(0).where(largest, NaN) };
}

/** A left join: for each of `wanted`, the value of that key, or NaN. The keys are distinct. */
function lookUp(wanted: Keys, keys: Keys, values: Values): Values {
  const sorter = keys.argsort();
  const rows = sorter.slice(keys.searchsorted(wanted, { sorter }).minimum(keys.size - 1));
  return keys.slice(rows).eq(wanted).where(values.slice(rows), NaN);
}

/** Corrects each reading by its sensor's offset, and sums the results up. Times are in nanoseconds. */
export function summarize(
  readings: { sensor: Keys; time: Keys; value: Values },
  sensors: { id: Keys; offset: Values },
) {
  return scope(async () => {
    const values = readings.value.sub(lookUp(readings.sensor, sensors.id, sensors.offset));
    return {
      bySensor: await groupBy(readings.sensor, values),
      byHour: await groupBy(readings.time.floorDivide(HOUR), values),
      rolling: values.slice(readings.time.argsort()).slidingWindow(5).mean({ axis: -1, skipNaN: true }),
      histogram: values.histogram({ bins: 6, range: [5, 35] }).counts,
    };
  });
}

if (import.meta.main) {
  await init();
  console.log(`Device: ${describeDevice()}`);
  await scope(async () => {
    // Sensors at 15, 20 and 25 degrees, which read too high by their offsets. A tenth of the readings is lost.
    const sensors = { id: arange(3n).add(2n ** 60n), offset: tensor([0.5, 2, 1], { dtype: "float64" }) };
    const rows = [100_000], which = random.integers(rows, { seed: 1, high: 3 });
    const measured = random.normal(rows, { seed: 2, dtype: "float64" }).add(which.mul(5).add(15)).add(
      sensors.offset.slice(which),
    );
    const { bySensor, byHour, rolling, histogram } = await summarize({
      sensor: sensors.id.slice(which),
      time: random.integers(rows, { seed: 3, high: 4n * HOUR, dtype: "int64" }).add(480_000n * HOUR),
      value: random.bernoulli(rows, { seed: 4, p: 0.1 }).where(NaN, measured),
    }, sensors);
    console.log("Mean by sensor:", await bySensor.mean.toArray());
    console.log("Maximum by hour:", await byHour.max.toArray());
    console.log("Last rolling mean:", await rolling.slice(-1).item());
    console.log("Histogram:", await histogram.toArray());
  });
}
