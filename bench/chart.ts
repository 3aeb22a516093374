// `deno task bench:chart`: draws docs/performance.svg from the table of whole jobs in docs/performance.md.
const PAGE = new URL("../docs/performance.md", import.meta.url);

/** Each device has a panel, and a column of the table. */
const PANELS = [{ title: "GPU", column: 3 }, { title: "CPU, 16 threads", column: 6 }];

const LABEL_WIDTH = 150, PANEL_WIDTH = 330, ROW_HEIGHT = 22, TOP = 66;
/** The scale is logarithmic. A panel has room for so many halvings left of PyTorch's line. */
const PIXELS_PER_DOUBLING = 27, HALVINGS = 7.4;

function text(x: number, y: number, content: string, attributes = ""): string {
  return `<text x="${Math.round(x)}" y="${y}" ${attributes}>${content}</text>`;
}

/** The cells of the section's first table, without its head. */
function readJobs(page: string): string[][] {
  const [table] = page.slice(page.indexOf("## Whole jobs")).match(/(^\|.*\n)+/m)!;
  return table.trim().split("\n").slice(2).map((line) => line.split("|").slice(1).map((cell) => cell.trim()));
}

function bar(level: number, y: number, cell: string): string[] {
  const ratio = Number(cell),
    end = level + Math.round(PIXELS_PER_DOUBLING * Math.log2(ratio)),
    wins = ratio < 1;
  if (!(ratio > 0)) return [];
  const colour = wins ? "#2f6fb3" : "#c8762b", width = Math.max(1, Math.abs(end - level));
  return [
    `<rect x="${Math.min(level, end)}" y="${y}" width="${width}" height="15" fill="${colour}"/>`,
    text(end + (wins ? -5 : 5), y + 12, cell, wins ? `text-anchor="end"` : ""),
  ];
}

function draw(jobs: readonly string[][]): string {
  const bottom = TOP + jobs.length * ROW_HEIGHT, rowAt = (i: number): number => TOP + i * ROW_HEIGHT;
  const panels = PANELS.flatMap(({ title, column }, i) => {
    const level = Math.round(LABEL_WIDTH + i * PANEL_WIDTH + HALVINGS * PIXELS_PER_DOUBLING);
    return [
      text(level, TOP - 14, title, `text-anchor="middle" font-weight="bold"`),
      ...jobs.flatMap((cells, row) => bar(level, rowAt(row), cells[column])),
      `<line x1="${level}" x2="${level}" y1="${TOP - 6}" y2="${bottom}" stroke="#222"/>`,
      text(level, bottom + 16, "PyTorch", `text-anchor="middle"`),
    ];
  });
  const box = `0 0 ${LABEL_WIDTH + PANELS.length * PANEL_WIDTH} ${bottom + 28}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}" font-family="sans-serif" font-size="13" fill="#222">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    text(
      12,
      24,
      "Tenon's time over PyTorch's: left of the line is faster",
      `font-size="15" font-weight="bold"`,
    ),
    ...jobs.map(([name], row) => text(12, rowAt(row) + 12, name)),
    ...panels,
    "</svg>\n",
  ].join("\n");
}

await Deno.writeTextFile(new URL("performance.svg", PAGE), draw(readJobs(await Deno.readTextFile(PAGE))));
