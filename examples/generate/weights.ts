// The weights of a model's folder, read one at a time so that rearranging them takes little memory.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type EntryInfo, type FloatDType, inspectFile, load, type Shape, type Tensor } from "../../mod.ts";
import { reading } from "./settings.ts";

/** What older files hold besides weights: attention's masks, and the rotary frequencies. */
const BUFFER = /\.(attn\.(masked_)?bias|rotary_emb\.inv_freq)$/;
const DTYPES = ["float32", "float16", "bfloat16"];

export type Floats = Tensor<FloatDType>;

/** Hears how many of the weights have been read. */
export type Progress = (done: number, total: number) => void;

export class Weights {
  /** By their names without the prefix, which a model that was saved without its head lacks. */
  readonly #unread = new Map<string, EntryInfo & { stored: string }>();
  readonly #total: number;

  constructor(readonly path: string, entries: Record<string, EntryInfo>, readonly progress?: Progress) {
    for (const [stored, entry] of Object.entries(entries)) {
      if (BUFFER.test(stored)) continue;
      this.#unread.set(stored.replace(/^(transformer|model)\./, ""), { ...entry, stored });
    }
    this.#total = this.#unread.size;
  }

  static async open(folder: string, progress?: Progress): Promise<Weights> {
    const whole = join(folder, "model.safetensors"), index = `${whole}.index.json`;
    const path = existsSync(whole) || !existsSync(index) ? whole : index;
    return new Weights(path, await reading(path, () => inspectFile(path)), progress);
  }

  read(name: string, shape: Shape): Promise<Floats> {
    return reading(this.path, async () => {
      const entry = this.#unread.get(name);
      if (!entry) throw new Error(`it has no weight ${name}`);
      const { stored, dtype } = entry;
      if (!DTYPES.includes(dtype)) throw new Error(`${stored} is ${dtype}, which is not implemented`);
      if (String(entry.shape) !== String(shape)) {
        throw new Error(`${stored} has the shape [${entry.shape}], but config.json implies [${shape}]`);
      }
      const record = await load(this.path as `${string}.safetensors`, { names: [stored] });
      this.#unread.delete(name);
      this.progress?.(this.#total - this.#unread.size, this.#total);
      return record[stored] as Floats;
    });
  }

  /** The matrix that gives the logits. A tied one is the table of embeddings, unless the file has its own. */
  async head(table: Floats, isTied: boolean): Promise<Floats> {
    return isTied && !this.#unread.has("lm_head.weight")
      ? table
      : await this.read("lm_head.weight", table.shape);
  }

  /** A weight that is left over belongs to some other architecture, whose results would be wrong here. */
  requireAllRead(): void {
    for (const { stored } of this.#unread.values()) {
      throw new Error(`${this.path} holds ${stored}, which is not implemented or not in config.json`);
    }
  }
}
