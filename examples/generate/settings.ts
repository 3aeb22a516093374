// The JSON files of a model's folder, with errors that name the file and the setting.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Runs `read`, and puts the path into its error. */
export async function reading<T>(path: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    const { code, message } = cause as Error & { code?: string };
    const reason = code === "ENOENT" && !existsSync(path) ? "there is no such file" : message;
    throw new Error(`Cannot read ${path}: ${reason}`, { cause });
  }
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A JSON object. A setting that is null counts as absent. */
export class Settings {
  /** `where` comes before a setting's name in errors. */
  constructor(readonly values: Record<string, unknown>, readonly where: string) {}

  static read(folder: string, file: string, { optional = false } = {}): Promise<Settings> {
    const path = join(folder, file);
    return reading(path, () => {
      const values = optional && !existsSync(path) ? {} : JSON.parse(readFileSync(path, "utf8"));
      if (!isObject(values)) throw new Error("it is not a JSON object");
      return new Settings(values, `${file}: `);
    });
  }

  refuse(name: string, reason: string): never {
    throw new Error(`${this.where}${name} is ${JSON.stringify(this.values[name]) ?? "missing"}, ${reason}`);
  }

  #get<T>(name: string, fallback: T | undefined, kind: string, fits: (value: unknown) => boolean): T {
    const value = this.values[name] ?? fallback;
    return fits(value) ? value as T : this.refuse(name, `but must be ${kind}`);
  }

  count(name: string, fallback?: number): number {
    return this.#get(name, fallback, "a whole number above 0", (n) => Number.isInteger(n) && Number(n) > 0);
  }

  number(name: string, fallback?: number): number {
    return this.#get(name, fallback, "a number above 0", (n) => typeof n === "number" && n > 0);
  }

  flag(name: string, fallback: boolean): boolean {
    return this.#get(name, fallback, "true or false", (value) => typeof value === "boolean");
  }

  /** One token id or a list of them. */
  ids(name: string, fallback: number[] = []): number[] {
    const areIds = (value: unknown) => [value].flat().every(Number.isInteger);
    return [this.#get<number | number[]>(name, fallback, "an id or a list of ids", areIds)].flat();
  }

  section(name: string): Settings {
    return new Settings(this.#get(name, {}, "an object", isObject), `${this.where}${name}.`);
  }

  /** The entry of `choices` that a setting names. */
  choice<T>(name: string, choices: Record<string, T>, fallback?: string): T {
    const key = String(this.values[name] ?? fallback);
    if (Object.hasOwn(choices, key)) return choices[key];
    return this.refuse(name, `and only these are implemented: ${Object.keys(choices).join(", ")}`);
  }

  /** Refuses each of these settings unless it is absent, or has the value that turns it off. */
  requireOff(off: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(off)) {
      const isOff = JSON.stringify(this.values[name] ?? value) === JSON.stringify(value);
      if (!isOff) this.refuse(name, "which is not implemented");
    }
  }
}
