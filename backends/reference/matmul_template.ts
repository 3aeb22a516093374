// The source of a blocked matrix product. Each dtype gets a copy, so that every array access is monomorphic.

/** The rows and columns whose sums stay in registers. */
const TILE = 4;

/** A block has at most this many rows, columns and steps, so that its panels stay in the cache. */
export const BLOCK = 256;

function each(write: (i: number) => string): string {
  return Array.from({ length: TILE }, (_, i) => write(i)).join(" ");
}

function eachSum(write: (sum: string, i: number, j: number) => string): string {
  return each((i) => each((j) => write(`s${i}${j}`, i, j)));
}

/**
 * It takes `load`, `store`, `multiplyAdd`, `zero` and three arrays of a block's size: `left`, `right` and
 * `sums`. Lines past the end of a panel hold stale values, which reach only sums that are not stored.
 */
export const MATMUL_SOURCE = `
function pack(panel, from, start, lines, lineStride, steps, stepStride) {
  for (let line = 0; line < lines; line++) {
    let to = (line - line % ${TILE}) * steps + line % ${TILE}, at = start + line * lineStride;
    for (let k = 0; k < steps; k++, to += ${TILE}, at += stepStride) panel[to] = load(from[at]);
  }
}

function multiplyTile(row, column, steps) {
  const at = row * ${BLOCK} + column;
  ${eachSum((sum, i, j) => `let ${sum} = sums[at + ${i * BLOCK + j}];`)}
  for (let p = row * steps, q = column * steps, end = p + ${TILE} * steps; p < end; p += ${TILE}, q += ${TILE}) {
    ${each((j) => `const y${j} = right[q + ${j}];`)}
    ${
  each((i) =>
    `const x${i} = left[p + ${i}]; ${each((j) => `s${i}${j} = multiplyAdd(x${i}, y${j}, s${i}${j});`)}`
  )
}
  }
  ${eachSum((sum, i, j) => `sums[at + ${i * BLOCK + j}] = ${sum};`)}
}

function multiplyPacked(a, aAt, b, bAt, height, width, steps, { aRow, aStep, bColumn, bStep }) {
  pack(left, a, aAt, height, aRow, steps, aStep);
  pack(right, b, bAt, width, bColumn, steps, bStep);
  for (let j = 0; j < width; j += ${TILE}) for (let i = 0; i < height; i += ${TILE}) multiplyTile(i, j, steps);
}

function multiplyInPlace(a, aAt, b, bAt, height, width, steps, { aRow, aStep, bColumn, bStep }) {
  for (let i = 0; i < height; i++) {
    for (let j = 0; j < width; j++) {
      let sum = sums[i * ${BLOCK} + j], p = aAt + i * aRow, q = bAt + j * bColumn;
      for (let k = 0; k < steps; k++, p += aStep, q += bStep) sum = multiplyAdd(load(a[p]), load(b[q]), sum);
      sums[i * ${BLOCK} + j] = sum;
    }
  }
}

return (output, outputAt, a, aAt, b, bAt, product) => {
  const { rows, columns, depth, outputRow, aRow, aStep, bColumn, bStep } = product;
  // Packing pays only if values are used several times. Without it, a walk across the memory is kept short.
  const packs = Math.min(rows, columns) > 1 && rows * columns > ${TILE * TILE};
  const across = Math.abs(rows > 1 ? aStep : bStep) > 16 && rows * columns > ${TILE * TILE};
  const stride = packs ? ${BLOCK} : across ? 8 : depth, multiply = packs ? multiplyPacked : multiplyInPlace;
  for (let top = 0; top < rows; top += ${BLOCK}) {
    for (let first = 0; first < columns; first += ${BLOCK}) {
      const height = Math.min(${BLOCK}, rows - top), width = Math.min(${BLOCK}, columns - first);
      for (let i = 0; i < height; i++) for (let j = 0; j < width; j++) sums[i * ${BLOCK} + j] = zero;
      for (let k = 0; k < depth; k += stride) {
        const p = aAt + top * aRow + k * aStep, q = bAt + first * bColumn + k * bStep;
        multiply(a, p, b, q, height, width, Math.min(stride, depth - k), product);
      }
      for (let i = 0; i < height; i++) {
        const at = outputAt + (top + i) * outputRow + first;
        for (let j = 0; j < width; j++) output[at + j] = store(sums[i * ${BLOCK} + j]);
      }
    }
  }
};`;
