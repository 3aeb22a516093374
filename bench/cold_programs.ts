// `deno task bench:cold`: the first calls of whole programs on a GPU, and what each of their shaders takes to compile.
import { init, type Tensor, zeros } from "../mod.ts";
import { settleInput } from "./inputs.ts";
import { GPU_JOB_ROWS } from "./job_rows.ts";
import type { Row } from "./rows.ts";

type Program = Pick<Row, "name" | "inputs" | "setUp" | "tenon">;

function softmax(side: number): Program {
  return {
    name: `softmax of ${side} × ${side}`,
    inputs: [{ dtype: "float32", values: "small", shape: [side, side] }],
    tenon: (a) => a.softmax(),
  };
}

const PROGRAMS: readonly Program[] = [
  ...GPU_JOB_ROWS.filter(({ name }) => /gpt2_\w+$/.test(name)),
  softmax(1024),
  softmax(8192),
];

await init("webgpu");
const shaders: { label?: string; ms: number }[] = [], { createComputePipeline } = GPUDevice.prototype;
GPUDevice.prototype.createComputePipeline = function (descriptor): GPUComputePipeline {
  const start = performance.now(), pipeline = createComputePipeline.call(this, descriptor);
  shaders.push({ label: descriptor.label, ms: performance.now() - start });
  return pipeline;
};

for (const { name, inputs, setUp, tenon } of PROGRAMS) {
  const operands: Tensor[] = inputs.map((spec) => zeros(settleInput(spec, 1).shape, { dtype: spec.dtype }));
  setUp?.(...operands);
  await operands.at(-1)!.reshape([-1]).slice(0).item();
  shaders.length = 0;
  const start = performance.now();
  await tenon(...operands).reshape([-1]).slice(0).item();
  const total = performance.now() - start, compiling = shaders.reduce((sum, { ms }) => sum + ms, 0);
  console.log(
    `${name}: ${total.toFixed(0)} ms, of which ${compiling.toFixed(0)} in ${shaders.length} shaders`,
  );
  for (const { label, ms } of shaders.sort((a, b) => b.ms - a.ms)) {
    console.log(`${ms.toFixed(0).padStart(8)} ms  ${label}`);
  }
}
