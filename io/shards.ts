// A sharded checkpoint: a JSON index whose weight_map names the .safetensors file that holds each tensor.
import { rangeError, show } from "../dispatch/errors.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { decodeJsonObject } from "./bytes.ts";
import type { Catalog, Entry } from "./entries.ts";
import { quote } from "./records.ts";
import { readRange, type Source } from "./source.ts";
import { inPart, type Steps } from "./steps.ts";

const MAX_INDEX_BYTES = 2 ** 25;

/**
 * An absolute path, a drive or a scheme, or a step up, by the rules of any system. Only the name counts: Hugging
 * Face's cache holds each shard as a link to another folder.
 */
const LEAVES_FOLDER = /^([/\\]|[a-z]+:)|(^|[/\\])\.\. *([/\\]|$)/i;

function checkShardName(name: string, shard: unknown): string {
  const where = () => `the index puts ${quote(name)} in ${show(shard)}`;
  if (typeof shard !== "string" || shard === "" || shard.includes("\0")) {
    throw rangeError(`${where()}, which is not the name of a file`);
  }
  if (LEAVES_FOLDER.test(shard)) throw rangeError(`${where()}, which is outside the index's folder`);
  return shard;
}

/** A shard is opened when one of its tensors is first asked for, so those that are not needed may be absent. */
export function* openIndex(index: Source, openShard: (name: string) => Steps<Catalog>): Steps<Catalog> {
  if (index.length > MAX_INDEX_BYTES) {
    throw rangeError(`an index of ${index.length} bytes is past the limit of ${MAX_INDEX_BYTES}`);
  }
  const { weight_map: places } = decodeJsonObject("the index", yield* readRange(index, 0, index.length));
  if (!isPlainObject(places)) {
    throw rangeError("this JSON file is not the index of a sharded checkpoint: it has no weight_map object");
  }
  const opened = new Map<string, Catalog>();

  function* describe(name: string, shard: string): Steps<Entry> {
    if (!opened.has(shard)) opened.set(shard, yield* inPart(`shard ${quote(shard)}`, openShard(shard)));
    const inShard = opened.get(shard)!.get(name);
    if (!inShard) throw rangeError(`the index names the shard ${quote(shard)}, which lacks it`);
    return yield* inShard();
  }

  return new Map(
    Object.entries(places).map(([name, place]) => {
      const shard = checkShardName(name, place);
      return [name, () => describe(name, shard)];
    }),
  );
}
