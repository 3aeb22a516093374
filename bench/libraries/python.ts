import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import type { DType } from "../../mod.ts";
import { periodOf } from "../inputs.ts";
import type { Library } from "../library.ts";
import type { Row } from "../rows.ts";

/** Starts python_worker.py for one library. `ask` calls one of its commands. */
function startWorker(python: string, module: string) {
  const child = spawn(python, ["-B", `${import.meta.dirname}/python_worker.py`, module], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  let fault = `${python} has stopped`;
  child.on("error", (error) => fault = `cannot start ${python}: ${error.message}`);
  // A failed write shows as a missing reply.
  child.stdin.on("error", () => {});
  const closed = new Promise<undefined>((resolve) => child.on("close", () => resolve(undefined)));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask<Reply>(command: string, args: object): Promise<Reply> {
      child.stdin.write(`${JSON.stringify([command, args])}\n`);
      const line = await Promise.race([lines.next(), closed]);
      if (!line || line.done) throw new Error(fault);
      const { error, reply } = JSON.parse(line.value);
      if (error) throw new Error(error);
      return reply;
    },
    async close(): Promise<void> {
      child.stdin.end();
      await closed;
    },
  };
}

/** A Python library in a child process. `expressionOf` gives a row in its words. */
async function openPython(
  python: string,
  name: "PyTorch" | "NumPy",
  device: string,
  expressionOf: (row: Row) => string | undefined,
): Promise<Library> {
  const { ask, close } = startWorker(python, name), held = new Set<string>();
  const description = await ask<string>("start", { name: device }).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    name,
    description,
    async prepare({ row, inputs }) {
      const expression = expressionOf(row), { compile = false, graph = false, transfer = null } = row;
      if (!expression) return undefined;
      for (const input of inputs.filter(({ key }) => !held.has(key))) {
        const { key, dtype, shape } = input;
        await ask("hold", { key, dtype, shape, period: Buffer.from(periodOf(input)).toString("base64") });
        held.add(key);
      }
      await ask("prepare", {
        expression,
        keys: inputs.map(({ key }) => key),
        compiled: compile,
        graph,
        transfer,
      });
      return {
        async tail(count) {
          const [dtype, bytes] = await ask<[DType, string]>("tail", { count });
          return decodeElements(new Uint8Array(Buffer.from(bytes, "base64")), dtype);
        },
        time: (calls) => ask("time", { calls }),
        close() {},
      };
    },
    async keepOnly(keys) {
      for (const key of held) if (!keys.has(key) && held.delete(key)) await ask("release", { key });
    },
    close,
  };
}

/** PyTorch on CUDA or, beside Tenon's CPU, on the CPU. */
export function openTorch(gpu: boolean, python: string): Promise<Library> {
  return openPython(python, "PyTorch", gpu ? "cuda" : "cpu", (row) => row.torch);
}

export function openNumpy(python: string): Promise<Library> {
  return openPython(python, "NumPy", "cpu", (row) => row.numpy);
}
