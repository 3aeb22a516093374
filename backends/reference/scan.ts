// Running totals. Each loop works in place, and is written out on its own so that V8 profiles it apart.
import { type DType, DTYPES, isBigInteger, isHalf } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import type { AxisAttributes } from "../../dispatch/stubs.ts";
import { mapValues } from "../../dispatch/tables.ts";
import type { View } from "../../dispatch/view.ts";
import { castInto, withDense } from "./cast.ts";
import { elementsOf, type ReferenceKernel } from "./elements.ts";

/** Scans the elements from `start` to below `end`, which are rows of `inner` columns. */
type Loop<Values> = (values: Values, start: number, end: number, inner: number) => void;
type Floats = Float32Array | Float64Array;

/** How many columns are summed side by side. */
const BAND = 1024;
const sums = new Float64Array(BAND), errors = new Float64Array(BAND);

/** In float64, keeping what each addition rounds away. */
const sumFloats: Loop<Floats> = (values, start, end, inner) => {
  for (let first = 0; first < inner; first += BAND) {
    const width = Math.min(BAND, inner - first);
    for (let i = 0; i < width; i++) sums[i] = values[start + first + i], errors[i] = 0;
    for (let row = start + first + inner; row < end; row += inner) {
      for (let i = 0; i < width; i++) {
        const before = sums[i], term = values[row + i], sum = sums[i] = before + term, taken = sum - before;
        const error = errors[i] += before - (sum - taken) + (term - taken);
        // Beside an infinite sum the error is NaN.
        values[row + i] = error ? sum + error : sum;
      }
    }
  }
};

const sumCounts: Loop<Int32Array> = (values, start, end, inner) => {
  for (let at = start + inner; at < end; at++) values[at] += values[at - inner];
};

const sumBigints: Loop<BigInt64Array> = (values, start, end, inner) => {
  for (let at = start + inner; at < end; at++) {
    values[at] = BigInt.asIntN(64, values[at] + values[at - inner]);
  }
};

const multiplyFloats: Loop<Floats> = (values, start, end, inner) => {
  for (let at = start + inner; at < end; at++) values[at] *= values[at - inner];
};

const multiplyBigints: Loop<BigInt64Array> = (values, start, end, inner) => {
  for (let at = start + inner; at < end; at++) {
    values[at] = BigInt.asIntN(64, values[at] * values[at - inner]);
  }
};

function extremeLoops(name: "min" | "max"): Partial<Record<DType, Loop<never>>> {
  const numbers: Loop<Floats> = (values, start, end, inner) => {
    for (let at = start + inner; at < end; at++) values[at] = Math[name](values[at], values[at - inner]);
  };
  const bigints: Loop<BigInt64Array> = (values, start, end, inner) => {
    for (let at = start + inner; at < end; at++) {
      if (values[at] < values[at - inner] === (name === "max")) values[at] = values[at - inner];
    }
  };
  return mapValues(DTYPES, (_, dtype) => isBigInteger(dtype) ? bigints : numbers);
}

/** A uint64 without a loop of its own wraps as an int64 does. */
function kernel(loops: Partial<Record<DType, Loop<never>>>): ReferenceKernel<AxisAttributes> {
  return ({ inputs: [input], outputs: [output], attributes: { axis } }) => {
    const { shape } = output,
      size = sizeOf(shape),
      inner = sizeOf(shape.slice(axis + 1)),
      slab = shape[axis] * inner;
    const scan = (view: View<ArrayBuffer>): void => {
      const dtype = loops[view.dtype] ? view.dtype : "int64";
      const values = elementsOf({ ...view, dtype }) as never, loop = loops[dtype]!;
      for (let start = 0; start < size; start += slab) loop(values, start, start + slab, inner);
    };
    if (!isHalf(output.dtype)) {
      castInto(input, output);
      return scan(output);
    }
    withDense(input as View<ArrayBuffer>, "float32", (wide) => {
      scan(wide);
      castInto(wide, output);
    });
  };
}

const findSteps: ReferenceKernel = ({ inputs: [input], outputs: [output] }) => {
  const { shape: [size], storage } = input as View<ArrayBuffer>;
  const counts = new Int32Array(storage.memory), places = new Int32Array(output.storage.memory);
  for (let at = 0, found = 0; at < size; at++) if (counts[at] !== found) places[found++] = at;
};

export const scans = {
  cumsum: kernel({ float32: sumFloats, float64: sumFloats, int32: sumCounts, int64: sumBigints }),
  cumprod: kernel({ float32: multiplyFloats, float64: multiplyFloats, int64: multiplyBigints }),
  cummax: kernel(extremeLoops("max")),
  cummin: kernel(extremeLoops("min")),
  findSteps,
};
