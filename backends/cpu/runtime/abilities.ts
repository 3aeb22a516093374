// What this host's WebAssembly can do.
import { int, literal, simd } from "../wasm/expression.ts";
import { writeFunction } from "../wasm/function.ts";
import { storeRegister } from "../wasm/memory.ts";
import { encodeModule } from "../wasm/module.ts";

export interface Abilities {
  /** Whether modules with SIMD can be compiled. A content security policy or an engine's flag may forbid it. */
  readonly wasm: boolean;
  /** Whether there is relaxed SIMD, with a multiply-add that rounds once. On old processors it rounds twice. */
  readonly relaxed: boolean;
}

/** The first float that an instruction gives for these, or undefined if it cannot run. */
function tryOut(name: string, ...operands: number[]): number | undefined {
  const splats = operands.map((operand) => simd("f32x4.splat", literal("f32", operand)));
  const body = writeFunction(() => storeRegister(int(0), simd(name, ...splats)));
  try {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    const module = new WebAssembly.Module(encodeModule(body, 1));
    (new WebAssembly.Instance(module, { env: { memory } }).exports.run as () => void)();
    return new Float32Array(memory.buffer)[0];
  } catch {
    return undefined;
  }
}

let found: Abilities | undefined;

export function abilities(): Abilities {
  if (found) return found;
  const small = 2 ** -20, relaxed = tryOut("f32x4.relaxed_nmadd", 1 + small, 1 - small, 1) === small * small;
  return found = { relaxed, wasm: relaxed || tryOut("f32x4.add", 1, 1) === 2 };
}
