// Runs a routine of linear algebra. Threads share out the groups of the matrices.
import { mapValues } from "../../../../dispatch/tables.ts";
import { Memory, sharedArray } from "../../../../compiler/ir/memory.ts";
import type { Place, Space, Type } from "../../../../compiler/ir/nodes.ts";
import { collect, constant, type Value } from "../../../../compiler/ir/value.ts";
import {
  isMatrix,
  keyOfLaunch,
  type Launch,
  type Matrix,
  type Operands,
  type Ports,
  type Routine,
  runsAlongRows,
  samplesOf,
} from "../../../../compiler/linalg/machine.ts";
import { declareSheet, tileLength, tileSheet } from "../../../../compiler/linalg/sheet.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { CONTROL } from "../../runtime/layout.ts";
import { Statements } from "../../vector/statements.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { type CpuView, defineKernel } from "../define.ts";
import { eachItem, type Share, shareOut, unravel } from "../tasks.ts";
import { Alone } from "./team.ts";

const NS_PER_WORK = 0.25, NS_PER_ITEM = 30;

/** A kernel is built from the first launch that has its key. */
interface Form {
  readonly key: string;
  readonly routine: Routine<Operands, unknown>;
  readonly form: unknown;
  readonly operands: Operands;
  readonly launch: Launch;
}

interface Args {
  readonly operands: Operands;
  readonly groups: number;
  readonly share: Share;
}

function isDense(matrix: Matrix): boolean {
  return matrix.strides.at(runsAlongRows(matrix) ? -2 : -3) === 1;
}

const launchItems = defineKernel<Form, Args>({
  key: ({ key }) => key,
  build(k, { routine, form, operands: given, launch: { tile = [0, 1] } }) {
    const operands = samplesOf(given);
    eachItem(k, (item) => {
      const places = new Map<Place, Expression>();
      const memory = (space: Space, type: Type, given: Expression): Memory => {
        const place = { space, name: space, type };
        places.set(place, given);
        return new Memory(place);
      };
      const uniform = (given: Expression): Value => memory("uniform", "uint32", given).get();
      const body = collect(() => {
        const [entry, group] = unravel(item, [0, k.int((args) => args.groups)]).map(uniform);
        const ports = mapValues(operands, (sample, name) => {
          if (typeof sample === "number") return uniform(k.int((args) => args.operands[name] as number));
          const matrix = (args: Args): CpuView => args.operands[name] as CpuView;
          return sample && declareSheet(
            memory("output", sample.dtype, k.address(matrix)),
            sample,
            (get) => uniform(k.int((args) => get(matrix(args)))),
            { offset: constant("uint32", 0), entry, group, unit: isDense(sample) },
          );
        });
        const { dtype, shape } = Object.values(operands)[0] as Matrix, parts = shape.at(-1)!;
        const own = tileSheet(sharedArray(dtype, tileLength(tile, parts)), 0, tile, parts);
        const fail = (): void => memory("output", "uint32", int(0)).store(CONTROL.flag, 1);
        routine.build(new Alone(group, own, fail), ports as Ports<Operands>, form);
      });
      new Statements(places, k.scratch, k.relaxed).write(body);
    });
  },
});

export function runRoutine(
  cpu: Cpu,
  routine: Routine<Operands, unknown>,
  form: unknown,
  operands: Operands,
  launch: Launch,
): void {
  const { groups = 1, work, error } = launch, [batch] = Object.values(operands).find(isMatrix)!.shape;
  const key = keyOfLaunch(routine, form, operands, launch, isDense);
  const share = shareOut(batch * groups, NS_PER_ITEM + work * NS_PER_WORK);
  if (launchItems(cpu, { key, routine, form, operands, launch }, { operands, groups, share }, share.tasks)) {
    throw error!();
  }
}
