// The README and the pages of docs/.
export const ROOT = new URL("../../../", import.meta.url);

const names = Array.from(Deno.readDirSync(new URL("docs/", ROOT)), ({ name }) => `docs/${name}`);

export const PAGES = new Map(
  ["README.md", ...names.filter((name) => name.endsWith(".md")).sort()]
    .map((path) => [path, Deno.readTextFileSync(new URL(path, ROOT))]),
);

const FENCED = /^ *```(\w*).*\n([^]*?)^ *```$/gm;

/** The fenced blocks of every page. */
export const BLOCKS = [...PAGES].flatMap(([path, text]) =>
  Array.from(text.matchAll(FENCED), ({ 1: language, 2: code, index }) => ({
    where: `${path}:${text.slice(0, index).split("\n").length}`,
    language,
    code,
  }))
);

export function proseOf(path) {
  return PAGES.get(path).replace(FENCED, "");
}
