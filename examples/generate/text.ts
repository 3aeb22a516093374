// Between text and token ids.
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { reading, Settings } from "./settings.ts";

export async function loadTokenizer(folder: string): Promise<Tokenizer> {
  const { values } = await Settings.read(folder, "tokenizer.json");
  const config = await Settings.read(folder, "tokenizer_config.json", { optional: true });
  return reading(join(folder, "tokenizer.json"), () => new Tokenizer(values, config.values));
}

/**
 * Turns tokens into text as they come. A character may span tokens, and a token's text may depend on the one
 * before, as where a first space is dropped. So it decodes them after those shown last, and gives what is new.
 */
export class TextStream {
  #shown: number[];
  #waiting: number[] = [];

  constructor(readonly tokenizer: Tokenizer, prompt: number[]) {
    this.#shown = prompt;
  }

  /** The text that this token completes, which may be none. */
  push(id: number): string {
    // A model's table is often padded beyond the tokenizer's words.
    if (this.tokenizer.id_to_token(id) === undefined) return "";
    this.#waiting.push(id);
    const text = this.rest();
    if (text.endsWith("\uFFFD")) return "";
    [this.#shown, this.#waiting] = [this.#waiting, []];
    return text;
  }

  /** What is held back, with U+FFFD for an unfinished character. */
  rest(): string {
    const decode = (ids: number[]): string =>
      this.tokenizer.decode(ids, { clean_up_tokenization_spaces: false });
    return decode([...this.#shown, ...this.#waiting]).slice(decode(this.#shown).length);
  }
}
