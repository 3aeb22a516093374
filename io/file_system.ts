// The only code that touches files. It asks for Node's modules when called, so a browser can still load it.
import { captureContext, currentOp, messageFor } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import type { Bytes, Parts } from "./bytes.ts";
import { type Source, sourceOf } from "./source.ts";
import { type Steps, wait } from "./steps.ts";

interface Stats {
  readonly size: number;
  readonly mode: number;
  isFile(): boolean;
}

interface FileHandle {
  stat(): Promise<Stats>;
  read(into: Uint8Array, at: number, length: number, position: number): Promise<{ bytesRead: number }>;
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
/** A shorter read fetches this much, so that a run of small entries costs one call of the system. */
const READ_AHEAD = 2 ** 16;

function builtin<Id extends keyof Modules>(id: Id): Modules[Id] {
  const module = (globalThis as NodeGlobals).process?.getBuiltinModule?.(id);
  if (module) return module as Modules[Id];
  const advice = currentOp() === "save"
    ? "get the bytes from encodeNpy, encodeNpz or encodeSafetensors"
    : "fetch the bytes and use decodeNpy, decodeNpz or decodeSafetensors";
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

/** The path of `name` in the folder of `path`. If `path` is a link, that is the link's folder. */
export function pathBeside(path: string, name: string): string {
  const { dirname, sep } = builtin("node:path");
  return `${dirname(path)}${sep}${name}`;
}

function* waitFor<T>(path: string, call: Promise<T>): Steps<T> {
  try {
    return yield* wait(call);
  } catch (error) {
    throw fileError(path, error);
  }
}

function fileSource(path: string, file: FileHandle, length: number): Source {
  const ahead = new Uint8Array(Math.min(READ_AHEAD, length));
  let aheadStart = 0, aheadEnd = 0;

  function* read(target: Bytes, start: number): Steps<void> {
    for (let at = 0; at < target.length;) {
      const rest = target.subarray(at);
      const { bytesRead } = yield* waitFor(path, file.read(rest, 0, rest.length, start + at));
      if (bytesRead === 0) throw rangeError("the file was cut short while it was being read");
      at += bytesRead;
    }
  }

  return {
    length,
    *fill(target, start) {
      if (target.length >= READ_AHEAD) return yield* read(target, start);
      if (start < aheadStart || start + target.length > aheadEnd) {
        const fetched = ahead.subarray(0, length - start);
        aheadEnd = 0;
        yield* read(fetched, start);
        [aheadStart, aheadEnd] = [start, start + fetched.length];
      }
      target.set(ahead.subarray(start - aheadStart, start - aheadStart + target.length));
    },
  };
}

export type OpenFile = (path: string) => Steps<Source>;

/** Runs `use`, and then closes every file that it opened. */
export function* withFiles<T>(use: (open: OpenFile) => Steps<T>): Steps<T> {
  const fs = builtin("node:fs/promises"), opened: FileHandle[] = [];
  try {
    return yield* use(function* (path) {
      const file = yield* waitFor(path, fs.open(path, "r"));
      opened.push(file);
      const stats = yield* waitFor(path, file.stat());
      // A pipe has no size, and gives its bytes only once.
      return stats.isFile()
        ? fileSource(path, file, stats.size)
        : sourceOf(yield* waitFor(path, file.readFile()));
    });
  } finally {
    // Nothing was written, so a failure to close loses nothing.
    yield* wait(Promise.allSettled(opened.map((file) => file.close())));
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
  const fs = builtin("node:fs/promises"), resume = captureContext();
  // Any fault here but a missing file comes up again when the new one is opened.
  const old = await fs.stat(path).catch(() => undefined);
  const target = old ? await fs.realpath(path).catch(() => path) : path;
  const temporary = pathBeside(target, `.tenon-${crypto.randomUUID()}.tmp`);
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
