// The browser's side of `verify:browser`: it runs the check and posts what it prints to the page's server.
import type { CommandLine } from "./options.ts";
import { verify } from "./run.ts";
import { checkThreads } from "./threads.ts";

let posted: Promise<unknown> = Promise.resolve();

/** Posts in order. */
function post(path: string, body: string): void {
  posted = posted.then(() => fetch(path, { method: "POST", body }));
}

function print(line: string): void {
  post("print", line);
}

async function compileErrors(module: GPUShaderModule, code: string): Promise<string[]> {
  const { messages } = await module.getCompilationInfo();
  return messages.filter(({ type }) => type === "error")
    .map(({ message, lineNum }) => `${message}\n  line ${lineNum}: ${code.split("\n")[lineNum - 1]?.trim()}`);
}

/** Gathers the compiler's errors for every shader, since the table describes only its first failure. */
function watchShaders(): Promise<string[]>[] {
  const reports: Promise<string[]>[] = [];
  if (!navigator.gpu) return reports;
  const { prototype } = GPUDevice, create = prototype.createShaderModule;
  prototype.createShaderModule = function (descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    const module = create.call(this, descriptor);
    reports.push(compileErrors(module, descriptor.code));
    return module;
  };
  return reports;
}

const reports = watchShaders();
const options: CommandLine = await (await fetch("options")).json();
const threadsWork = options.device !== "cpu" || await checkThreads(options.isolated, print);
const matches = await verify(options, print);
const errors = new Set((await Promise.all(reports)).flat());
print(`${reports.length} shaders, ${errors.size} distinct WGSL compile errors`);
for (const error of errors) print(`WGSL: ${error}`);
post("done", String(threadsWork && matches && errors.size === 0));
