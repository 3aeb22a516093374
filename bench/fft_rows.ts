// The rows of the Fourier transforms. A last axis of 2 holds the parts of complex numbers, in inputs and results alike.
import { fft, type Shape } from "../mod.ts";
import { fromPairs, toPairs } from "../ops/complex/pairs.ts";
import type { PeerFunctions, Row } from "./rows.ts";

type Name = "fft" | "fft2" | "rfft";

/** jax-js has no complex dtype, so its time includes parting the numbers and joining them again. */
function inJax(name: Name) {
  return <T>(np: PeerFunctions<T>, a: T): T => {
    const transforms = np.fft as unknown as PeerFunctions<{ real: T; imag: T }>;
    const parts = (): T[] => (np.split(a, 2, -1) as T[]).map((part) => np.squeeze(part, -1));
    const [real, imag] = name === "rfft" ? [a] : parts();
    const result = transforms[name](name === "rfft" ? real : { real, imag });
    return np.stack([result.real, result.imag], -1);
  };
}

function row(title: string, name: Name, shape: Shape): Row {
  const isReal = name === "rfft";
  return {
    name: `fft ${title}`,
    inputs: [{ dtype: "float32", values: "small", shape: isReal ? shape : [...shape, 2] }],
    tenon(a) {
      using input = isReal ? undefined : fromPairs(a);
      using result = name === "rfft" ? fft.rfft(a) : fft[name](input!);
      return toPairs(result);
    },
    torch: `torch.view_as_real(torch.fft.${name}(${isReal ? "a" : "torch.view_as_complex(a)"}))`,
    numpy: `np.fft.${name}(${isReal ? "a" : "a.view('complex64')[..., 0]"}).view('float32')`,
    jax: inJax(name),
    heavy: true,
    tolerance: 1e-5,
  };
}

export const FFT_ROWS: readonly Row[] = [
  row("4096 rows of 1024", "fft", [4096, 1024]),
  row("2^22 points", "fft", [2 ** 22]),
  row("2048 by 2048", "fft2", [2048, 2048]),
  // jax-js takes quadratic time at a prime length.
  { ...row("prime 1,000,003", "fft", [1_000_003]), jax: undefined },
  row("real, 4096 rows of 1024", "rfft", [4096, 1024]),
];
