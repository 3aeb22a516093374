import type { Backend } from "../../dispatch/backend.ts";
import { IdleWatch } from "../../dispatch/idle.ts";

/** A smaller buffer is cheap to make. A larger one comes from the system, which faults in each page anew. */
const MIN_POOLED_BYTES = 2 ** 16;
const MAX_POOL_BYTES = 2 ** 30;
const MAX_POOL_BUFFERS = 16;

function readNow(memory: ArrayBuffer, byteOffset: number, byteLength: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(memory, byteOffset, byteLength).slice();
}

/**
 * A backend for the reference's kernels, with a pool of its own. Its memory is an `ArrayBuffer`, which may be
 * longer than the tensor and whose length is a multiple of 8, so that any typed array can span it. A new one
 * may hold stale bytes.
 */
export function arrayBufferBackend(device: string, description: string): Backend<ArrayBuffer> {
  /** Freed buffers, oldest first. */
  const pool: ArrayBuffer[] = [];
  const idle = new IdleWatch(emptyPool);
  let pooledBytes = 0;

  function takeFromPool(index: number): ArrayBuffer {
    const [buffer] = pool.splice(index, 1);
    pooledBytes -= buffer.byteLength;
    return buffer;
  }

  function emptyPool(): void {
    while (pool.length > 0) takeFromPool(0);
  }

  function create(length: number): ArrayBuffer {
    try {
      return new ArrayBuffer(length);
    } catch {
      // The engine collects garbage before it gives up, so the second try has the pool's memory too.
      emptyPool();
      return new ArrayBuffer(length);
    }
  }

  return {
    device,
    description,
    get pooledBytes(): number {
      return pooledBytes;
    },
    allocate(byteLength: number): ArrayBuffer {
      const length = Math.ceil(byteLength / 8) * 8;
      const index = length < MIN_POOLED_BYTES ? -1 : pool.findLastIndex((kept) => kept.byteLength === length);
      return index < 0 ? create(length) : takeFromPool(index);
    },
    write: (memory, bytes) => new Uint8Array(memory).set(bytes),
    writePart: (memory, byteOffset, bytes) => new Uint8Array(memory).set(bytes, byteOffset),
    read: (memory, byteOffset, byteLength) => Promise.resolve(readNow(memory, byteOffset, byteLength)),
    readNow,
    free(memory: ArrayBuffer): void {
      if (memory.byteLength < MIN_POOLED_BYTES || memory.byteLength > MAX_POOL_BYTES) return;
      idle.touch();
      pool.push(memory);
      pooledBytes += memory.byteLength;
      while (pooledBytes > MAX_POOL_BYTES || pool.length > MAX_POOL_BUFFERS) takeFromPool(0);
    },
  };
}
