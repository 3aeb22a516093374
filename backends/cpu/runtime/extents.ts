/** Hands out ranges of addresses, the lowest that fits first, so that few pages are ever touched. */
export class Extents {
  /** The free ranges, in rising order. No two meet. */
  readonly #free: { start: number; end: number }[];
  /** The end of the highest range that has been handed out. */
  top: number;

  constructor(start: number, end: number) {
    this.#free = [{ start, end }];
    this.top = start;
  }

  take(size: number): number | undefined {
    const index = this.#free.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) return undefined;
    const range = this.#free[index], { start } = range;
    range.start += size;
    if (range.start === range.end) this.#free.splice(index, 1);
    this.top = Math.max(this.top, range.start);
    return start;
  }

  give(start: number, size: number): void {
    const free = this.#free, end = start + size;
    let index = 0;
    for (let above = free.length; index < above;) {
      const middle = index + above >> 1;
      if (free[middle].start < start) index = middle + 1;
      else above = middle;
    }
    const joinsLower = index > 0 && free[index - 1].end === start, joinsUpper = free[index]?.start === end;
    if (joinsLower) free[index - 1].end = joinsUpper ? free.splice(index, 1)[0].end : end;
    else if (joinsUpper) free[index].start = start;
    else free.splice(index, 0, { start, end });
  }
}
