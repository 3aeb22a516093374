// Deno's `mapAsync` blocks until the queue is idle and the buffer is mapped, then sleeps for 10 ms before it
// resolves. Not waiting for that makes a read about a hundred times quicker. The WebGPU specification forbids it,
// so `portable` waits. docs/platform.md lists the other steps that lean on Deno.
import { IS_DENO } from "./abilities.ts";

/** Taking the range of a buffer that was never mapped in the ordinary way aborts the process. */
const warmed = new WeakSet<GPUBuffer>();

/** Each early read leaves a sleeping operation behind, which only a turn of the event loop can end. */
const MAX_SLEEPERS = 1024;
let sleepers = 0;

/** Whether to try the self-test at all. Another major version of Deno may well abort on it. */
export function mayReadEarly(): boolean {
  return IS_DENO &&
    (globalThis as { Deno?: { version: { deno: string } } }).Deno!.version.deno.startsWith("2.");
}

/** Records that an awaited `mapAsync` of this buffer has succeeded. */
export function markWarm(buffer: GPUBuffer): void {
  warmed.add(buffer);
}

/** Maps the start of a buffer before it returns, or says that the caller must await `mapAsync` instead. */
export function mapEarly(buffer: GPUBuffer, byteLength: number): boolean {
  if (!warmed.has(buffer) || sleepers >= MAX_SLEEPERS) return false;
  const wake = (): void => void sleepers--;
  sleepers++;
  buffer.mapAsync(GPUMapMode.READ, 0, byteLength).then(wake, wake);
  return true;
}
