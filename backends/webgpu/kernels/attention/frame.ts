// What the attention kernels share: their operands, where a workgroup stands, and the arithmetic of a softmax.
import { type DType, RANGES } from "../../../../dispatch/dtype.ts";
import type { Shape } from "../../../../dispatch/layout.ts";
import type { OperandName, Role } from "../../../../dispatch/plan_attention.ts";
import { builtin, when } from "../../../../compiler/ir/control.ts";
import type { Memory } from "../../../../compiler/ir/memory.ts";
import { primitive, type Value } from "../../../../compiler/ir/value.ts";
import { flushedExp, inverseOf } from "../../../../compiler/numerics/softmax.ts";
import type { Flag } from "../../runtime/flags.ts";
import { type Access, axisUniforms, locate, unravel } from "../access.ts";
import type { KernelBuilder } from "../define.ts";
import type { Tile } from "../matmul/tiles.ts";
import { declareFlag } from "../workspace.ts";

export interface AttentionForm {
  readonly role: Role;
  readonly causal: boolean;
  /** Of the batch. */
  readonly rank: number;
  /** `aligned` says that rows are made of aligned vectors. */
  readonly operands: {
    readonly [Name in OperandName]?: { readonly dtype: DType; readonly aligned: boolean };
  };
  readonly tile?: Tile;
}

export interface AttentionArgs {
  /** What the kernel writes has one more stride, in front, which leads from split to split. */
  readonly operands: { readonly [Name in OperandName]?: Access & { readonly shape: Shape } };
  readonly scale: number;
  /** The workgroups: along the batch axes, the splits, the output's columns and its rows. */
  readonly grid: Shape;
  /** How many of the other rows a split takes. With one split the kernel's results are final. */
  readonly span: number;
  readonly flag?: Flag;
}

/** A workgroup's matrix. */
export interface Port {
  readonly buffer: Memory;
  readonly start: Value;
  readonly rows: Value;
  readonly columns: Value;
  readonly rowStride: Value;
  readonly columnStride: Value;
  at(row: Value, column: Value | number): Value;
}

/** Of a difference from the largest score. The hardware's error is no more than that of the score itself. */
export function weightOf(score: Value, peak: Value): Value {
  const below = score.fastSub(peak).pin();
  return below.type === "float64"
    ? flushedExp(below)
    : primitive("fastExp2", [below.fastMul(Math.LOG2E)], "float32");
}

export function larger(a: Value, b: Value): Value {
  return a.type === "float64" ? a.max(b) : primitive("fastMax", [a, b], "float32");
}

export class Frame {
  readonly ports: { [Name in OperandName]?: Port } & Record<"q" | "k" | "v" | "norms" | "output", Port>;
  readonly type: DType;
  readonly scale: Value;
  /** The workgroup's place along the output's columns and rows. */
  readonly chunk: Value;
  readonly block: Value;
  /** As int32: how many keys count, and the other rows of this split. */
  readonly filled: Value;
  readonly first: Value;
  readonly end: Value;
  readonly #isFinal: Value;

  constructor(k: KernelBuilder<AttentionArgs>, readonly form: AttentionForm) {
    const { rank, role } = form, grid = axisUniforms(k, "grid", rank + 3, 1, (args) => args.grid);
    const cell = unravel(builtin("workgroupIndex"), grid), [split, chunk, block] = cell.slice(rank);
    const ports = Object.entries(form.operands).map(([name, { dtype }]): [string, Port] => {
      const get = (args: AttentionArgs): Access & { shape: Shape } => args.operands[name as OperandName]!;
      const isWritten = name === "output" || name === "norms" && role === "result";
      const strides = axisUniforms(k, "stride", rank + 3, 0, (args) => get(args).strides);
      const start = locate(
        k.index("offset", (args) => get(args).offset),
        [split, ...cell.slice(0, rank)],
        strides,
      );
      const [rows, columns] = axisUniforms(k, "length", 2, 1, (args) => get(args).shape),
        [rowStride, columnStride] = strides.slice(-2);
      const at = (row: Value, column: Value | number): Value =>
        start.add(row.mul(rowStride)).add(columnStride.mul(column));
      return [name, {
        buffer: k[isWritten ? "output" : "input"](name, dtype, get),
        start,
        rows,
        columns,
        rowStride,
        columnStride,
        at,
      }];
    });
    const { k: keys, length, output } = this.ports = Object.fromEntries(ports) as Frame["ports"];
    this.type = output.buffer.type as DType;
    this.scale = k.uniform("scale", this.type, (args) => args.scale);
    this.chunk = chunk;
    // Under a causal mask the last queries have most to do, so they start first.
    this.block = role === "result" || role === "q" ? grid.at(-1)!.sub(1).sub(block) : block;
    const span = k.index("span", (args) => args.span);
    this.first = split.mul(span).cast("int32");
    this.end = split.add(1).mul(span).min(RANGES.int32[1]).cast("int32");
    this.#isFinal = grid[rank].eq(1);

    const filled = length?.buffer.load(length.start).cast("uint32") ?? keys.rows;
    // A gradient has no binding left for a flag, and inherits the fault with the norms.
    if (length && role === "result") when(filled.gt(keys.rows), declareFlag(k, (args) => args.flag!));
    this.filled = filled.min(keys.rows).cast("int32");
  }

  /** As int32, how many keys a query sees. It may be negative. */
  keysSeenBy(query: Value): Value {
    const later = this.ports.q.rows.sub(1).sub(query).cast("int32").max(0);
    return this.form.causal ? this.filled.sub(later) : this.filled;
  }

  /** The score of a product, which is minus infinity where it is not to be seen. */
  scoreOf(product: Value, isSeen: Value, query: Value, key: Value): Value {
    const { mask } = this.ports,
      scaled = product.fastMul(this.scale),
      entry = mask?.buffer.load(mask.at(query, key));
    const score = entry && entry.type !== "bool" ? scaled.fastAdd(entry.cast(this.type)) : scaled;
    return (entry?.type === "bool" ? isSeen.and(entry) : isSeen).select(score.pin(), -Infinity);
  }

  /** What a row's sums are to be multiplied by. Those of a split are left for the merge. */
  factorOf(total: Value): Value {
    return this.#isFinal.select(inverseOf(total), 1);
  }

  storeNorms(query: Value, peak: Value, total: Value): void {
    const { buffer, at } = this.ports.norms;
    buffer.store(at(query, 0), peak);
    buffer.store(at(query, 1), this.#isFinal.select(inverseOf(total), total));
  }
}
