// silu and gelu's form with tanh. Each is x times the sigmoid of an odd function of x.
import { plainSigmoid } from "./logarithmic.ts";
import { scale } from "./scaling.ts";
import { exactProduct, ONE, over, plus, times, type Wide, wide } from "./wide.ts";
import { scaledExp, unscaled } from "./wide_exponential.ts";

/** 2 sqrt(2 / π), and that times 0.044715. */
const LINEAR = wide(1.5957691216057308, -9.96930880911092e-17),
  CUBIC = wide(0.07135481627260025, -6.175149918155315e-19);

/** Off by a few float64 ulp, times the gate. */
function plainGated(x: number, gate: number): number {
  return x === -Infinity ? -0 : x * plainSigmoid(gate);
}

export function plainSilu(x: number): number {
  return plainGated(x, x);
}

export function plainGeluTanh(x: number): number {
  return plainGated(x, x * (LINEAR.high + CUBIC.high * x * x));
}

/** `x * sigmoid(gate(x))`, which rounds to x or to -0 from `limit` on. `gate` only gets magnitudes. */
function gated(x: number, limit: number, gate: (a: number) => Wide): number {
  const a = Math.abs(x);
  if (!(a < limit)) return x < 0 ? -0 : x;
  if (a < 2 ** -60) return x / 2;
  const { high, low } = gate(a), power = scaledExp(wide(-high, -low));
  const share = over(wide(x), high < 100 ? plus(ONE, unscaled(power)) : ONE);
  return x > 0 ? share.high : scale(times(share, power.value).high, power.exponent);
}

export function silu(x: number): number {
  return gated(x, 760, wide);
}

export function geluTanh(x: number): number {
  return gated(x, 22, (a) => times(wide(a), plus(LINEAR, times(CUBIC, exactProduct(a, a)))));
}
