// What this host's WebAssembly can do.
import { int, simd } from "../wasm/expression.ts";
import { local, writeFunction } from "../wasm/function.ts";
import { encodeModule } from "../wasm/module.ts";

export interface Abilities {
  /** Whether modules with SIMD can be compiled. A content security policy or an engine's flag may forbid it. */
  readonly wasm: boolean;
  /** Whether there is a multiply-add, which processors may round once or twice. */
  readonly multiplyAdd: boolean;
}

function compiles(name: string, operands: number): boolean {
  const body = writeFunction(() => local(simd(name, ...Array(operands).fill(simd("i32x4.splat", int(0))))));
  try {
    return Boolean(new WebAssembly.Module(encodeModule(body, 1)));
  } catch {
    return false;
  }
}

let found: Abilities | undefined;

export function abilities(): Abilities {
  if (found) return found;
  const multiplyAdd = compiles("f32x4.relaxed_madd", 3);
  return found = { multiplyAdd, wasm: multiplyAdd || compiles("f32x4.add", 2) };
}
