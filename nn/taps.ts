// Which elements of an axis each element of its resized form is made from, and with what weights, as in PyTorch.

export interface Tap {
  readonly index: number;
  readonly weight: number;
}

export interface Resampling {
  readonly mode: "bilinear" | "bicubic";
  readonly alignCorners: boolean;
  readonly antialias: boolean;
}

/** PyTorch works this out in float32, which decides the places that fall on a border. */
export function nearestIndices(from: number, to: number): number[] {
  const scale = Math.fround(from / to);
  return Array.from({ length: to }, (_, i) => Math.min(Math.floor(Math.fround(i * scale)), from - 1));
}

/** Keys's cubic, whose slope at distance 1 is `a`. */
function cubic(distance: number, a: number): number {
  if (distance < 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * a : 0;
}

/** For each of the `to` elements, the same number of taps. */
export function tapsOf(from: number, to: number, { mode, alignCorners, antialias }: Resampling): Tap[][] {
  const scale = !alignCorners ? from / to : to > 1 ? (from - 1) / (to - 1) : 0;
  // Antialiasing widens the filter when it shrinks, and follows Pillow in its cubic and at the borders.
  const stretch = antialias ? Math.max(scale, 1) : 1, radius = (mode === "bicubic" ? 2 : 1) * stretch;
  const filter = (distance: number): number =>
    mode === "bicubic" ? cubic(distance, antialias ? -0.5 : -0.75) : Math.max(1 - distance, 0);
  return Array.from({ length: to }, (_, i) => {
    const centre = alignCorners && !antialias ? scale * i : scale * (i + 0.5) - 0.5;
    const taps = Array.from({ length: Math.ceil(2 * radius) }, (_, tap) => {
      const place = Math.floor(centre - radius) + 1 + tap, index = Math.min(Math.max(place, 0), from - 1);
      return { index, weight: antialias && index !== place ? 0 : filter(Math.abs(place - centre) / stretch) };
    });
    const total = taps.reduce((sum, { weight }) => sum + weight, 0);
    return taps.map(({ index, weight }) => ({ index, weight: weight / total }));
  });
}
