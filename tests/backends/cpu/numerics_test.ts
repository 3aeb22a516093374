// The arithmetic that only this backend has, at the borders of its fast paths.
import { FLOAT_FORMATS, RANGES } from "../../../dispatch/dtype.ts";
import { roundToFloat } from "../../../dispatch/scalar.ts";
import { arange, concat, fromBytes, tensor } from "../../../mod.ts";
import { Random } from "../../support/random.ts";
import { tensorOf, withInputs } from "./inputs.ts";
import { assertAsReference, newCpu } from "./support.ts";

const cpus = { native: newCpu(), portable: newCpu({}, { portable: true }) };
const divisions = (x, y) => [x.floorDivide(y), x.remainder(y), x.fmod(y)];
const everyValue = (dtype) => arange(Number(RANGES[dtype][0]), Number(RANGES[dtype][1]) + 1, { dtype });

/** Each power of two with its neighbours, and some others, of both signs where they fit. */
function edgesOf(dtype) {
  const [low, high] = RANGES[dtype].map(Number);
  const powers = Array.from({ length: 33 }, (_, i) => [2 ** i - 1, 2 ** i, 2 ** i + 1]).flat();
  const signed = [...powers, 10, 49, 60, 1000, 86_400, high - 1].flatMap((value) => [value, 0 - value]);
  return [...new Set(signed)].filter((value) => value >= low && value <= high);
}

for (const dtype of ["int8", "uint8"]) {
  Deno.test(`every pair of ${dtype} divides as in the reference (cpu)`, () =>
    assertAsReference(cpus, () => {
      const x = everyValue(dtype), low = Number(RANGES[dtype][0]);
      const byScalars = Array.from({ length: 256 }, (_, i) => divisions(x, low + i));
      return [divisions(x, x.reshape([-1, 1])), divisions(x.reshape([-1, 1]), x), concat(byScalars.flat())];
    }));
}

for (const dtype of ["int16", "uint16"]) {
  Deno.test(`every ${dtype} divides, and is divided by, the edge values (cpu)`, () =>
    assertAsReference(cpus, () => {
      const all = everyValue(dtype), edges = tensorOf(dtype, edgesOf(dtype)).reshape([-1, 1]);
      return [all.floorDivide(edges), edges.floorDivide(all), [3, 49, 32_767].map((y) => divisions(all, y))];
    }));
}

for (const dtype of ["int16", "uint16", "int32", "uint32"]) {
  Deno.test(`${dtype} divides beside the largest multiples of a divisor (cpu)`, () => {
    const compute = withInputs(({ any }) => {
      const edges = tensorOf(dtype, edgesOf(dtype));
      const y = concat([edges, dtype.endsWith("16") ? everyValue(dtype) : any(dtype, [5000])]);
      // A rounded quotient is nearest to being wrong there.
      const hard = RANGES[dtype].map((end) => y.mul(0).add(Number(end))).flatMap((end) =>
        [0, 1, 2].map((step) => end.sub(end.fmod(y)).sub(1).add(step))
      );
      const byScalars = edgesOf(dtype).flatMap((divisor) => divisions(edges, divisor));
      return [hard.map((x) => divisions(x, y)), divisions(edges, edges.reshape([-1, 1])), concat(byScalars)];
    });
    return assertAsReference(cpus, compute);
  });
}

for (const dtype of ["float16", "bfloat16", "float32", "float64"]) {
  Deno.test(`${dtype} remainders are exact on both sides of the fast path (cpu)`, () => {
    const { fractionBits, bias } = FLOAT_FORMATS[dtype], random = new Random(7), xs = [], ys = [];
    const work = FLOAT_FORMATS[dtype === "float64" ? dtype : "float32"];
    const reach = Math.min(bias, work.bias - 2 * work.fractionBits - 2), ulp = 2 ** -fractionBits;
    const significand = () =>
      random.pick([1, 1 + ulp, 2 - ulp, 1 + random.fraction(), 1 + random.fraction()]);
    const near = (exponent) => significand() * 2 ** (exponent + random.between(-2, 1));
    for (let i = 0; i < 40_000; i++) {
      const y = roundToFloat(
        near(random.pick([0, reach, -reach, bias, -bias, 2 - bias - fractionBits])),
        dtype,
      );
      const quotient = Math.floor(near(random.pick([0, 3, work.fractionBits >> 1, work.fractionBits])));
      xs.push(roundToFloat(random.sign() * y * quotient * (1 + ulp * random.between(-2, 2) / 2), dtype));
      ys.push(random.sign() * y);
    }
    return assertAsReference(cpus, () => {
      const x = tensorOf(dtype, xs), y = tensorOf(dtype, ys);
      return [divisions(x, y), divisions(x.slice(":2000"), 0.1)];
    });
  });
}

const ALL_HALVES = new Uint8Array(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits).buffer);

for (const dtype of ["float16", "bfloat16"]) {
  Deno.test(`every ${dtype} widens exactly (cpu)`, () =>
    assertAsReference(cpus, () => {
      const halves = fromBytes(ALL_HALVES, { dtype, shape: [2 ** 16] });
      return [halves.astype("float32"), halves.flip().astype("float64")];
    }));

  Deno.test(`floats at and beside every ${dtype}, and every tie between two, narrow exactly (cpu)`, () =>
    assertAsReference(cpus, async () => {
      const halves = fromBytes(ALL_HALVES, { dtype, shape: [2 ** 16], device: "reference" }).astype(
        "float64",
      );
      // Past the largest half, the next would lie as far as the one before.
      const ties = halves.slice("1:").sub(halves.slice(":-1")).div(2).add(halves.slice("1:"));
      const middles = halves.slice("1:").add(halves.slice(":-1")).div(2);
      const values = await concat([halves, middles, ties]).data();
      return ["float32", "float64"].flatMap((wide) => {
        const x = tensor(values).astype(wide);
        return [x, x.nextafter(Infinity), x.nextafter(-Infinity)].map((t) => t.astype(dtype));
      });
    }));
}
