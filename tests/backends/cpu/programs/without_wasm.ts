// `without_wasm.ts HOW`: takes WebAssembly away before the library loads, and prints what it then does.
function refuse() {
  throw new WebAssembly.CompileError("Wasm code generation disallowed by embedder");
}

({
  missing: () => delete globalThis.WebAssembly,
  forbidden: () => WebAssembly.Module = refuse,
  memoryless: () => WebAssembly.Memory = refuse,
  jitless() {},
})[Deno.args[0]]();

const { arange, describeDevice, fuse } = await import("../../../../mod.ts");
const x = arange(2 ** 12, { dtype: "int32" }), square = x.reshape([64, 64]);
const results = [
  fuse((t) => t.add(1).mul(2).sum())(x),
  x.flip().sort().cumsum().take([3]),
  square.matmul(square).slice(0, 0),
];
const values = await Promise.all(results.map(async (t) => Number(await t.item())));
console.log(JSON.stringify({ values, device: results[0].device, description: describeDevice() }));
