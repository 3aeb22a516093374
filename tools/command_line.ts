// What the tools' command lines share.

export function wholeNumber(flag: string, text: string, least: number, most: number = 999_999_999): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new RangeError(`--${flag} takes a whole number from ${least} to ${most}, not "${text}"`);
}

/** `parse` gives nothing for `--help`, and throws at a mistake. After either, this prints the usage and exits. */
export function readCommandLine<Options>(
  usage: string,
  parse: (args: string[]) => Options | undefined,
): Options {
  try {
    const options = parse(Deno.args);
    if (options) return options;
    console.log(usage);
    Deno.exit(0);
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${usage}`);
    Deno.exit(2);
  }
}
