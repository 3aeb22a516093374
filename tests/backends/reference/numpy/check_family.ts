// Runs a family of NumPy-made cases on the default device. As a program it runs them all, on the device
// that its argument names.
import assert from "node:assert/strict";
import { FLOAT_FORMATS } from "../../../../dispatch/dtype.ts";
import * as tenon from "../../../../mod.ts";
import { familyNames, readFamily } from "./family_file.ts";

/** The distance from `value` to the next float of `dtype` away from zero. */
function ulpOf(value, dtype) {
  const { fractionBits, bias } = FLOAT_FORMATS[dtype];
  let exponent = Math.floor(Math.log2(Math.abs(value)));
  // The logarithm of a value just below a power of two may round up.
  if (2 ** exponent > Math.abs(value)) exponent--;
  return 2 ** (Math.max(exponent, 1 - bias) - fractionBits);
}

/** No tolerance covers a NaN or an infinity, and one in ulp does not cover the sign of a zero. */
export function isClose(actual, expected, dtype, ulp, absolute) {
  if (Object.is(actual, expected)) return true;
  if (!(dtype in FLOAT_FORMATS) || !Number.isFinite(actual) || !Number.isFinite(expected)) return false;
  const error = Math.abs(actual - expected);
  return error <= (absolute ?? -1) || error > 0 && error <= (ulp ?? 0) * ulpOf(expected, dtype);
}

function describe({ op, args }) {
  return `${op}(${
    args.map((arg) => arg instanceof tenon.Tensor ? String(arg) : Deno.inspect(arg)).join(", ")
  })`;
}

async function compare(actual, expected, pinned) {
  if (!(expected instanceof tenon.Tensor)) {
    if (typeof expected !== "object") return assert.equal(actual, expected);
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
    for (const key in expected) await compare(actual[key], expected[key], pinned);
    return;
  }
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  const [got, wanted, bounds] = [await actual.data(), await expected.data(), await pinned.absolute?.data()];
  const at = wanted.findIndex((value, i) =>
    !isClose(got[i], value, expected.dtype, pinned.ulp, bounds?.[bounds.length === 1 ? 0 : i])
  );
  if (at >= 0) assert.fail(`element ${at} is ${Deno.inspect(got[at])}, not ${Deno.inspect(wanted[at])}`);
}

/** The pinned tolerance is for sums in float64. The CPU sums float32 as it is, within the bound of docs/products.md. */
function withProductBound(pinned) {
  const { op, args: [a, b, ...rest], expected } = pinned;
  const isSum = ["matmul", "dot", "tensordot", "vecdot"].includes(op);
  if (!isSum || expected.device !== "cpu" || expected.dtype !== "float32") return pinned;
  const product = (prepare) => tenon[op](prepare(a), prepare(b), ...rest);
  const magnitude = product((t) => t.abs().astype("float64")), terms = product(tenon.onesLike);
  return { ...pinned, absolute: magnitude.mul(terms).mul(2 ** -24) };
}

/** Throws with a list of the cases that fail. Returns how many there were in all. */
export function checkFamily(family) {
  return tenon.scope(async () => {
    const cases = readFamily(family), failures = [];
    assert.ok(cases.length > 0);
    for (const pinned of cases) {
      try {
        await compare(await tenon[pinned.op](...pinned.args), pinned.expected, withProductBound(pinned));
      } catch (error) {
        failures.push(`${describe(pinned)}: ${error.message}`);
      }
    }
    const summary = `${failures.length} of ${cases.length} cases differ from NumPy`;
    assert.equal(failures.length, 0, [summary, ...failures.slice(0, 20)].join("\n"));
    return cases.length;
  });
}

if (import.meta.main) {
  await tenon.init(Deno.args[0] ?? "reference");
  for (const family of familyNames()) console.log(`${family}: ${await checkFamily(family)} cases agree`);
}
