// The only code that touches files. It asks for Node's modules when called, so a browser can still load it.
import { captureContext, currentOp, messageFor } from "../dispatch/context.ts";
import { show, typeError } from "../dispatch/errors.ts";
import type { Parts } from "./bytes.ts";

interface Stats {
  readonly size: number;
  readonly mode: number;
  isFile(): boolean;
}

interface FileHandle {
  stat(): Promise<Stats>;
  read(into: Uint8Array, at: number, length: number, position: null): Promise<{ bytesRead: number }>;
  readFile(): Promise<Uint8Array>;
  write(bytes: Uint8Array, at: number, length: number): Promise<{ bytesWritten: number }>;
  sync(): Promise<void>;
  close(): Promise<void>;
}

/** What is used of the modules that Node and Deno share. */
interface Modules {
  "node:fs/promises": {
    open(path: string, flags: string, mode?: number): Promise<FileHandle>;
    stat(path: string): Promise<Stats>;
    realpath(path: string): Promise<string>;
    chmod(path: string, mode: number): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    unlink(path: string): Promise<void>;
  };
  "node:path": { dirname(path: string): string; sep: string };
  "node:url": { fileURLToPath(url: string): string };
}

interface NodeGlobals {
  process?: { getBuiltinModule?(id: string): unknown };
}

/** One call moves under 2 GiB. */
const MAX_TRANSFER = 2 ** 30;

function builtin<Id extends keyof Modules>(id: Id): Modules[Id] {
  const module = (globalThis as NodeGlobals).process?.getBuiltinModule?.(id);
  if (module) return module as Modules[Id];
  const advice = currentOp() === "load"
    ? "fetch the bytes and use decodeNpy, decodeNpz or decodeSafetensors"
    : "get the bytes from encodeNpy, encodeNpz or encodeSafetensors";
  throw new Error(messageFor(`it needs the file system of Deno or Node; in a browser, ${advice}`));
}

/** The path that a string or a file URL names. */
export function checkPath(path: unknown): string {
  const { fileURLToPath } = builtin("node:url");
  const text = path instanceof URL ? path.href : path;
  if (typeof text !== "string" || text === "") {
    throw typeError(`expected a path or a URL, not ${show(path)}`);
  }
  if (text.startsWith("file://")) return fileURLToPath(text);
  if (path instanceof URL || /^https?:\/\//.test(text)) {
    throw typeError(
      `${show(text)} is not a file URL; fetch and the decode and encode functions serve others`,
    );
  }
  return text;
}

/** Names the op and the user's path, and keeps the system's `code`, such as "ENOENT". */
function fileError(path: string, cause: unknown): Error {
  const { message, code } = cause as Error & { code?: string };
  return Object.assign(new Error(messageFor(`${JSON.stringify(path)}: ${message}`), { cause }), {
    code,
  });
}

async function readAll(file: FileHandle): Promise<Uint8Array> {
  // A pipe has no size, and `readFile` stops at 2 GiB.
  const stats = await file.stat();
  if (!stats.isFile()) return file.readFile();
  const bytes = new Uint8Array(stats.size);
  let at = 0;
  while (at < bytes.length) {
    const piece = bytes.subarray(at, at + MAX_TRANSFER);
    const { bytesRead } = await file.read(piece, 0, piece.length, null);
    if (bytesRead === 0) break;
    at += bytesRead;
  }
  return bytes.subarray(0, at);
}

export async function readFile(path: string): Promise<Uint8Array> {
  const resume = captureContext();
  try {
    const file = await builtin("node:fs/promises").open(path, "r");
    return await readAll(file).finally(() => file.close());
  } catch (error) {
    throw resume(() => fileError(path, error));
  }
}

async function writeAll(file: FileHandle, parts: Parts): Promise<void> {
  for (const part of parts) {
    for (let at = 0; at < part.length;) {
      const piece = part.subarray(at, at + MAX_TRANSFER);
      at += (await file.write(piece, 0, piece.length)).bytesWritten;
    }
  }
  await file.sync();
}

/** Writes a new file beside the old one and renames it, so that a reader sees one or the other, whole. */
export async function replaceFile(path: string, parts: Parts): Promise<void> {
  const fs = builtin("node:fs/promises"), { dirname, sep } = builtin("node:path"), resume = captureContext();
  // Any fault here but a missing file comes up again when the new one is opened.
  const old = await fs.stat(path).catch(() => undefined);
  const target = old ? await fs.realpath(path).catch(() => path) : path;
  const temporary = `${dirname(target)}${sep}.tenon-${crypto.randomUUID()}.tmp`;
  try {
    if (old && !old.isFile()) throw new Error("it is not a regular file");
    const mode = old && old.mode & 0o777, file = await fs.open(temporary, "wx", mode);
    try {
      await writeAll(file, parts).finally(() => file.close());
      // The umask may have taken bits away. Not every file system has modes.
      if (mode !== undefined) await fs.chmod(temporary, mode).catch(() => {});
      await fs.rename(temporary, target);
    } catch (error) {
      await fs.unlink(temporary).catch(() => {});
      throw error;
    }
  } catch (error) {
    throw resume(() => fileError(path, error));
  }
}
