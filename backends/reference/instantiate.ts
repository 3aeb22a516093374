let mayGenerate = true;
let copies = 0;

/**
 * Runs the body of a function, which is the library's own text, with `bindings` as its parameters. It gives
 * undefined where generating code is forbidden.
 */
export function instantiate<T>(source: string, bindings: Readonly<Record<string, unknown>>): T | undefined {
  if (!mayGenerate) return undefined;
  try {
    // Without the serial number V8 would find the source in its cache, and the copies would share one profile.
    return new Function(...Object.keys(bindings), `// copy ${copies++}\n${source}`)(
      ...Object.values(bindings),
    );
  } catch (error) {
    if (error instanceof SyntaxError) throw error;
    // A content security policy or a V8 flag forbids it. Asking again would only log more violations.
    mayGenerate = false;
    return undefined;
  }
}
