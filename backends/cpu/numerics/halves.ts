// Conversions between float32 and the bits of a float16, without branches. None computes with a subnormal
// float32, which some processors do a hundred times more slowly.
import { constant, type Value } from "../../../compiler/ir/value.ts";

/** The difference between the two formats' biases, in a float32's exponent field. */
const REBIAS = 112 << 23;

export function unpackHalf(bits: Value): Value {
  const magnitude = bits.and(0x7fff).bitcast("int32"), normal = magnitude.shl(13).add(REBIAS);
  // An infinity or a NaN needs its exponent raised once more.
  const raised = normal.add(magnitude.gt(0x7bff).select(constant("int32", REBIAS), 0));
  const subnormal = magnitude.cast("float32").mul(2 ** -24).bitcast("int32");
  const unsigned = magnitude.lt(0x400).select(subnormal, raised).bitcast("uint32");
  return unsigned.or(bits.and(0x8000).shl(16)).bitcast("float32");
}

export function packHalf(x: Value): Value {
  const bits = x.bitcast("uint32"), magnitude = bits.and(0x7fffffff).bitcast("int32");
  const normal = magnitude.add(0xfff - REBIAS).add(magnitude.shr(13).and(1)).shr(13).min(0x7c00);
  // Beside a half, the last place of a float32 is that of a subnormal float16.
  const subnormal = magnitude.bitcast("float32").add(0.5).bitcast("int32").sub(0x3f000000);
  const finite = magnitude.lt(113 << 23).select(subnormal, normal);
  return magnitude.gt(0x7f800000).select(0x7e00, finite).bitcast("uint32").or(bits.shr(16).and(0x8000));
}
