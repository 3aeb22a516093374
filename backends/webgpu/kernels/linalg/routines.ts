// Runs a routine of linear algebra, with a team for each group of each matrix.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { builtin } from "../../../../compiler/ir/control.ts";
import { type Memory, sharedArray } from "../../../../compiler/ir/memory.ts";
import { constant } from "../../../../compiler/ir/value.ts";
import {
  isMatrix,
  keyOfLaunch,
  type Launch,
  type Matrix,
  type Operands,
  type Ports,
  type Routine,
  samplesOf,
} from "../../../../compiler/linalg/machine.ts";
import { declareSheet, tileLength, tileSheet } from "../../../../compiler/linalg/sheet.ts";
import { mapValues } from "../../../../dispatch/tables.ts";
import type { Flag } from "../../runtime/flags.ts";
import { type Access, type GpuView, unravel } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import { isBulky } from "../matmul/tiles.ts";
import { declareFlag, type Workspace } from "../workspace.ts";
import { Threads } from "./team.ts";

/** Of core WebGPU's 16 KiB, the rest is for the exchanges of a fold. */
export const TILE_BYTES = 13 * 1024;

/** A kernel is built from the first launch that has its key. */
interface Form {
  readonly key: string;
  readonly routine: Routine<Operands, unknown>;
  readonly form: unknown;
  readonly operands: Operands;
  readonly launch: Launch;
  readonly threads: readonly number[];
  /** In a workgroup. */
  readonly teams: number;
  /** For each matrix, the first with which it shares a binding. */
  readonly bindings: readonly number[];
}

interface Args {
  readonly operands: Operands;
  readonly accesses: readonly Access[];
  readonly groups: number;
  readonly items: number;
  readonly flag?: Flag;
}

const launchTeams = defineKernel<Form, Args>({
  name: ({ routine }) => `linalg_${routine.name}`,
  key: ({ key }) => key,
  build(k, { routine, form, operands: given, launch, threads, teams, bindings }) {
    const operands = samplesOf(given);
    const size = threads[0] * threads[1],
      names = Object.keys(operands).filter((name) => isMatrix(operands[name]));
    k.workgroupSize = teams * size;
    // A browser must see that a lone team's barriers depend on no thread's number.
    const own = teams > 1 ? builtin("thread").div(size) : constant("uint32", 0);
    const item = builtin("workgroupIndex").mul(teams).add(own),
      items = k.index("items", (args) => args.items);
    const [entry, group] = unravel(item.min(items.sub(1)), [items, k.index("groups", (args) => args.groups)]);
    const buffers: Memory[] = [];
    const ports = mapValues(operands, (sample, name) => {
      if (typeof sample === "number") return k.index("number", (args) => args.operands[name] as number);
      if (!sample) return undefined;
      const i = names.indexOf(name), first = bindings[i];
      const isWritten = names.some((other, j) => bindings[j] === first && routine.writes.includes(other));
      buffers[first] ??= k[isWritten ? "output" : "input"](
        "matrix",
        sample.dtype,
        (args) => args.accesses[first],
      );
      const offset = k.index("offset", (args) => args.accesses[i].offset);
      const parameter = (get: (matrix: Matrix) => number) =>
        k.index("layout", (args) => get(args.operands[name] as Matrix));
      return declareSheet(buffers[first], sample, parameter, { offset, entry, group, unit: false });
    });
    const { dtype, shape } = operands[names[0]] as Matrix, { tile = [0, 1] } = launch;
    const length = tileLength(tile, shape.at(-1)!);
    const shared = tileSheet(sharedArray(dtype, teams * length), own.mul(length), tile, shape.at(-1)!);
    const fail = launch.error ? declareFlag(k, (args) => args.flag!) : () => {};
    const unrolled = k.abilities.unroll && !isBulky(dtype, k.abilities) ? 8 : 1;
    routine.build(
      new Threads(threads, unrolled, item.lt(items), group, shared, fail),
      ports as Ports<Operands>,
      form,
    );
  },
});

export function runRoutine(
  space: Workspace,
  routine: Routine<Operands, unknown>,
  form: unknown,
  operands: Operands,
  launch: Launch,
): void {
  const { gpu } = space, { groups = 1, threads: [along, across], tile, error } = launch;
  const matrices = Object.values(operands).filter(isMatrix) as GpuView[], [{ dtype, shape }] = matrices;
  // A team's size must be a power of two, which a device's limit need not be.
  const most = 2 ** Math.floor(Math.log2(gpu.abilities.maxThreads));
  const crews = Math.min(across, most / Math.min(along, 32)),
    threads = [Math.min(along, most / crews), crews];
  const fitting = tile ? TILE_BYTES / DTYPES[dtype].bytes / tileLength(tile, shape.at(-1)!) : Infinity;
  const teams = Math.max(1, Math.min(WORKGROUP_SIZE / along / across, 2 ** Math.floor(Math.log2(fitting))));
  const bindings = matrices.map(({ storage }) => matrices.findIndex((other) => other.storage === storage));
  const key = `${keyOfLaunch(routine, form, operands, launch, () => "")} ${threads} ${bindings}`;
  const accesses = space.bindTogether(matrices), items = shape[0] * groups;
  const args = { operands, accesses, groups, items, flag: error && gpu.flags.take(error) };
  launchTeams(
    gpu,
    { key, routine, form, operands, launch, threads, teams, bindings },
    args,
    Math.ceil(items / teams),
  );
}
