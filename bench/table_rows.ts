// The rows of the ops on tables and signals.
import { einsum, lexsort, scope, type Shape, type Tensor } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const floats = (...shape: Shape): InputSpec => ({ dtype: "float32", values: "any", shape });
const holed = (...shape: Shape): InputSpec => ({ dtype: "float32", values: "missing", shape });

function row(
  name: string,
  inputs: InputSpec[],
  work: (...inputs: Tensor[]) => Tensor,
  numpy: string,
  torch: string,
): Row {
  const tenon = (...inputs: Tensor[]): Tensor => scope(() => work(...inputs));
  return { name: `table ${name}`, inputs, tenon, numpy, torch, heavy: true, tolerance: 1e-4 };
}

/** PyTorch has no such op, so this is how one would write it. */
const TORCH_VARIANCE = "(a - a.nanmean(1, keepdim=True)).square().nanmean(1)";
const TORCH_INTERP =
  `torch.lerp(c[(i := (torch.searchsorted(b, a, right=True) - 1).clamp(0, len(b) - 2))], c[i + 1], ((a - b[i]) / (b[i + 1] - b[i])).clamp(0, 1))`;

/** The inputs are matrices of `side` by `side`, or vectors of as many elements. */
function tableRows(side: number): Row[] {
  const size = side * side, [matrix, vector, gaps] = [floats(side, side), floats(size), holed(side, side)];
  const skipping = (
    name: "sum" | "mean" | "variance" | "max" | "argmax" | "median",
    numpy: string,
    torch: string,
  ): Row =>
    row(
      `${name} skipNaN rows`,
      [gaps],
      (a) => a[name as "max"]({ axis: 1, skipNaN: true }),
      `np.${numpy}(a, 1)`,
      torch,
    );
  const rolling = (length: number, width: number): Row =>
    row(
      `rolling mean of ${width}`,
      [floats(length)],
      (a) => a.slidingWindow(width).mean(-1),
      `np.lib.stride_tricks.sliding_window_view(a, ${width}).mean(-1)`,
      `a.unfold(0, ${width}, 1).mean(-1)`,
    );
  const convolving = (length: number, taps: number): Row =>
    row(
      `convolve with ${taps}`,
      [floats(length), floats(taps)],
      (a, b) => a.convolve(b),
      "np.convolve(a, b)",
      `F.conv1d(a[None, None], b.flip(0)[None, None], padding=${taps - 1})`,
    );
  const summing = (spec: string, ...inputs: InputSpec[]): Row => {
    const call = `einsum('${spec}', ${[..."abc".slice(0, inputs.length)]}`;
    return row(
      `einsum ${spec}`,
      inputs,
      (...all) => einsum(spec, ...all),
      `np.${call}, optimize=True)`,
      `torch.${call})`,
    );
  };
  const keys = (values: "key" | "hour"): InputSpec => ({ dtype: "int32", values, shape: [size / 4] });
  return [
    row("sum skipNaN all", [gaps], (a) => a.sum({ skipNaN: true }), "np.nansum(a)", "a.nansum()"),
    skipping("mean", "nanmean", "a.nanmean(1)"),
    skipping("variance", "nanvar", TORCH_VARIANCE),
    skipping("max", "nanmax", "a.nan_to_num(-torch.inf).amax(1)"),
    skipping("argmax", "nanargmax", "a.nan_to_num(-torch.inf).argmax(1)"),
    skipping("median", "nanmedian", "a.nanquantile(0.5, 1)"),
    rolling(size, 20),
    rolling(size / 2, 200),
    {
      ...row(
        "histogram",
        [vector],
        (a) => a.histogram({ bins: 100 }).counts,
        "np.histogram(a, 100)[0]",
        "a.histc(100)",
      ),
      tolerance: 1e-3,
    },
    {
      ...row(
        "histogram in a range",
        [vector],
        (a) => a.histogram({ bins: 100, range: [-1000, 1000] }).counts,
        "np.histogram(a, 100, (-1000, 1000))[0]",
        "a.histc(100, -1000, 1000)",
      ),
      tolerance: 1e-3,
    },
    convolving(size, 5),
    convolving(size, 64),
    convolving(size / 16, 1024),
    row(
      "correlate with 16",
      [vector, floats(16)],
      (a, b) => a.correlate(b),
      "np.correlate(a, b)",
      "F.conv1d(a[None, None], b[None, None])",
    ),
    summing("bqd,bkd->bqk", floats(side / 64, 256, 64), floats(side / 64, 256, 64)),
    summing("ij,jk,k->i", matrix, matrix, floats(side)),
    summing("ij,ij->i", matrix, matrix),
    row(
      "lexsort",
      [keys("key"), keys("hour")],
      (a, b) => lexsort([a, b]),
      "np.lexsort((a, b))",
      "(i := a.argsort(stable=True))[b[i].argsort(stable=True)]",
    ),
    row(
      "interp",
      [vector, { ...floats(1000), values: "rising" }, floats(1000)],
      (a, b, c) => a.interp(b, c),
      "np.interp(a, b, c)",
      TORCH_INTERP,
    ),
    row("cov", [floats(64, size / 64)], (a) => a.cov(), "np.cov(a)", "a.cov()"),
    row("corrcoef", [floats(64, size / 64)], (a) => a.corrcoef(), "np.corrcoef(a)", "a.corrcoef()"),
    row("nanToNum", [gaps], (a) => a.nanToNum(), "np.nan_to_num(a)", "a.nan_to_num()"),
    row("diag", [floats(side)], (a) => a.diag(), "np.diag(a)", "a.diag()"),
    row(
      "swapaxes and copy",
      [floats(side / 16, 16, side)],
      (a) => a.swapaxes(0, 1).flatten(),
      "a.swapaxes(0, 1).ravel()",
      "a.swapaxes(0, 1).flatten()",
    ),
  ];
}

export const GPU_TABLE_ROWS: readonly Row[] = tableRows(4096);
export const CPU_TABLE_ROWS: readonly Row[] = tableRows(1024);
