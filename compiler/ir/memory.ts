import type { AtomicOp, Place, Type } from "./nodes.ts";
import { type Arg, emit, toValue, Value } from "./value.ts";

type Index = Value | number;

/** A place, with methods that emit accesses to it. */
export class Memory {
  constructor(readonly place: Place) {}

  get type(): Type {
    return this.place.type;
  }

  /** Of a single value. */
  get(): Value {
    const result = new Value(this.type);
    emit({ kind: "load", place: this.place, args: [], result });
    return result;
  }

  set(value: Arg): void {
    emit({ kind: "store", place: this.place, args: [toValue(this.type, value)] });
  }

  /** Of an array. An index out of range gives some value, and no fault. */
  load(index: Index): Value {
    const result = new Value(this.type);
    emit({ kind: "load", place: this.place, args: [toValue("uint32", index)], result });
    return result;
  }

  /** Storing one element narrower than a word into a buffer takes two atomic operations. */
  store(index: Index, value: Arg): void {
    emit({ kind: "store", place: this.place, args: [toValue(this.type, value), toValue("uint32", index)] });
  }

  /** On an array of integers that is declared atomic: of 32 bits, or 64 where the device allows. It gives the old value. */
  atomic(op: AtomicOp, index: Index, value: Arg): Value {
    const result = new Value(this.type), args = [toValue(this.type, value), toValue("uint32", index)];
    emit({ kind: "atomic", op, place: this.place, args, result });
    return result;
  }

  /** Fills `lanes`, of one word or a power of two more, from the `index`-th such run of this buffer. */
  loadVector(index: Index, lanes: Memory): void {
    emit({ kind: "loadVector", place: this.place, lanes: lanes.place, args: [toValue("uint32", index)] });
  }

  storeVector(index: Index, lanes: Memory): void {
    emit({ kind: "storeVector", place: this.place, lanes: lanes.place, args: [toValue("uint32", index)] });
  }
}

function local(place: Place): Memory {
  emit({ kind: "declare", place, args: [] });
  return new Memory(place);
}

export function variable(initial: Value): Memory {
  const memory = local({ space: "local", name: "local", type: initial.type });
  memory.set(initial);
  return memory;
}

/** An array of one thread, with any contents. It stays in registers if only `repeat` indices reach it. */
export function localArray(type: Type, length: number, name: string = "lanes"): Memory {
  return local({ space: "local", name, type, length });
}

export function sharedArray(type: Type, length: number, options: { atomic?: boolean } = {}): Memory {
  return new Memory({ space: "shared", name: "shared", type, length, ...options });
}

/** Vectors of 16 bytes, for `loadVector` and `storeVector` alone: a store to a part may write all. */
export function sharedVectors(type: Type, length: number, lanes: number): Memory {
  return new Memory({ space: "shared", name: "shared", type, length, words: lanes });
}
