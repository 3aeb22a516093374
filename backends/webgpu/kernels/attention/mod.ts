// Chooses a kernel for attention or one of its gradients, and cuts the work into launches.
import { sizeOf } from "../../../../dispatch/layout.ts";
import {
  type AttentionPlan,
  keyLengthError,
  planAttention,
  ROLES,
} from "../../../../dispatch/plan_attention.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { AttentionAttributes } from "../../../../dispatch/stubs.ts";
import { mapValues } from "../../../../dispatch/tables.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { fitsBinding, type GpuView, hasWholeVectors } from "../access.ts";
import { MAX_THREAD_ROUNDS } from "../cost.ts";
import { WORKGROUP_SIZE } from "../define.ts";
import { addParts } from "../matmul/launch.ts";
import { edgeOf, lanesOf, type Tile } from "../matmul/tiles.ts";
import { halves } from "../pieces.ts";
import { withWorkspace, type Workspace } from "../workspace.ts";
import { launchMerge } from "./merge.ts";
import { launchRows, ROW_VECTORS } from "./rows.ts";
import { launchTiles } from "./tiles.ts";

type Plan = AttentionPlan<GpuMemory>;

/** A tile has as many vectors across as a slab has steps. The comments give the own rows in float32, by 64 others. */
const LARGE: Tile = { threads: [8, 16], vectors: [2, 1], depth: 16, slabs: 1, speed: 1 }; // 64
const SMALL: Tile = { threads: [8, 16], vectors: [1, 1], depth: 16, slabs: 1, speed: 1 }; // 32

/** About what keeps a large GPU busy. */
const BUSY_WORKGROUPS = 256;
/** The large tile is a sixth quicker if there are so many, and takes twice as long to compile. */
const MIN_LARGE_TILES = 512;
/** Up to so many queries each get a workgroup. */
const FEW_QUERIES = 4;
/** A split has at least so many of the other rows, to be worth a second dispatch. */
const MIN_SPAN = 1024;

function chooseTile({ role, batch, views: { output } }: Plan): Tile | undefined {
  const rows = output.shape.at(-2)!;
  if (role === "result" && rows <= FEW_QUERIES) return undefined;
  const height = edgeOf(LARGE, 0, output.dtype), tiles = sizeOf(batch) * Math.floor(rows / height);
  return output.dtype === "float32" && tiles >= MIN_LARGE_TILES ? LARGE : SMALL;
}

/** How many of the other rows a workgroup takes. */
function chooseSpan({ role, views }: Plan, workgroups: number, software: boolean): number {
  const others = views[ROLES[role].other].shape.at(-2)!;
  const splits = Math.max(1, Math.floor(Math.min(BUSY_WORKGROUPS / workgroups, others / MIN_SPAN)));
  const span = Math.ceil(others / splits / 128) * 128;
  if (!software) return span;
  // For 32 rows a thread loops about once for each column of q and v, and in float64 through some polynomials.
  const rounds = 1.25 * (views.q.shape.at(-1)! + views.v.shape.at(-1)!) +
    (views.output.dtype === "float64" ? 300 : 64);
  return Math.min(span, 32 * Math.floor(MAX_THREAD_ROUNDS / rounds));
}

/** Kept apart so that the pending check holds no tensor. */
function outOfRange(keys: number): () => Error {
  return () => keyLengthError(keys);
}

function runWhole(space: Workspace, plan: Plan): void {
  const { gpu } = space,
    { software } = gpu.abilities,
    { role, batch, causal, scale, views: { output, norms, k } } = plan;
  const type = output.dtype,
    lanes = lanesOf(type),
    tile = chooseTile(plan),
    [rows, width] = output.shape.slice(-2);
  const cells = [
    Math.ceil(width / ROW_VECTORS / lanes),
    Math.ceil(rows / (tile ? edgeOf(tile, 0, type) : 1)),
  ];
  const span = chooseSpan(plan, sizeOf([...batch, ...cells]), software);
  const splits = Math.ceil(plan.views[ROLES[role].other].shape.at(-2)! / span),
    grid = [...batch, splits, ...cells];
  const apart = (view: GpuView): GpuView => splits > 1 ? space.allocate(type, [splits, ...view.shape]) : view;
  const views = { ...plan.views, output: apart(output), norms: role === "result" ? apart(norms) : norms };

  const operands = mapValues(views as Record<string, GpuView>, (view) => ({
    dtype: view.dtype,
    aligned: hasWholeVectors(view.shape, view, lanes),
  }));
  const bound = mapValues(
    views as Record<string, GpuView>,
    (view) => ({ ...space.bind(view), shape: view.shape }),
  );
  const flag = views.length && role === "result" ? gpu.flags.take(outOfRange(k.shape.at(-2)!)) : undefined;
  const form = { role, causal, rank: batch.length, operands, tile };
  (tile ? launchTiles : launchRows)(gpu, form, { operands: bound, scale, grid, span, flag }, sizeOf(grid));

  if (splits === 1) return;
  if (role !== "result") return addParts(views.output, output);
  const merged = {
    sums: bound.output,
    splitNorms: bound.norms,
    output: space.bind(output),
    norms: space.bind(norms),
  };
  const all = sizeOf(batch) * rows;
  launchMerge(gpu, type, { ...merged, splits, rows: all, width }, Math.ceil(all * width / WORKGROUP_SIZE));
}

/** Past the binding limit it halves the first batch axis that it can, which keeps the outputs dense. */
function run(gpu: Gpu, plan: Plan): void {
  const views = plan.views as Record<string, GpuView>, axis = plan.batch.findIndex((length) => length > 1);
  if (axis < 0 || Object.values(views).every((view) => fitsBinding(gpu, view))) {
    return withWorkspace(gpu, (space) => runWhole(space, plan));
  }
  for (const half of [0, 1]) {
    const own = mapValues(views, (view) => halves(view, axis)[half]);
    run(gpu, { ...plan, batch: own.output.shape.slice(0, -2), views: own as Plan["views"] });
  }
}

export const attention: Kernel<AttentionAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  run(backend as Gpu, planAttention(inputs, outputs, attributes));
