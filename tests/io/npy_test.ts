import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { decodeNpy, memory } from "../../mod.ts";
import { npyFile, npyHeader } from "./npy_file.ts";
import codes from "./npy_codes.json" with { type: "json" };
import made from "./npy_files.json" with { type: "json" };

const files = made.map((entry) => ({ ...entry, file: Buffer.from(entry.file, "base64") }));
const readable = files.filter(({ refusal }) => !refusal);
const FUZZ = { seed: 1, numRuns: 3000 };

function refuses(file, name, message) {
  assert.throws(() => decodeNpy(file), { name, message: new RegExp(`^Cannot run decodeNpy: .*${message}`) });
}

/** Whatever the bytes, the result is a tensor that they can hold or an error of ours, and nothing leaks. */
function decodesOrRefuses(file) {
  const before = memory();
  try {
    using t = decodeNpy(file);
    assert.ok(t.size <= file.length);
  } catch (error) {
    assert.match(String(error), /^(Range|Type)Error: Cannot run decodeNpy: /);
  }
  assert.deepEqual(memory(), before);
}

Deno.test("decodeNpy reads what NumPy wrote, at any alignment, and leaves the bytes alone", async () => {
  for (const { name, file, dtype, shape, values } of readable) {
    for (const offset of [0, 1, 3]) {
      const placed = new Uint8Array(offset + file.length).subarray(offset);
      placed.set(file);
      using t = decodeNpy(offset === 0 ? placed.buffer : placed, { device: "cpu" });
      assert.ok(file.equals(placed), name);
      placed.fill(0);
      const found = [t.dtype, t.shape, Buffer.from(await t.bytes()).toString("base64")];
      assert.deepEqual(found, [dtype, shape, values], name);
    }
  }
});

Deno.test("decodeNpy refuses data that no tensor holds", () => {
  for (const { file, refusal } of files) if (refusal) refuses(file, "TypeError", refusal);
  refuses(npyFile(npyHeader("<f16", "(0,)")), "TypeError", "extended-precision");
});

Deno.test("decodeNpy reads headers that other writers spell differently", async () => {
  const headers = [
    `{"shape":(1,2),"fortran_order":False,"descr":"<i2"}`,
    `{u'descr': u'=i2', 'fortran_order': False, 'shape': (1L, 2L)}`,
    ` {\n'descr' : ('i2') ,\t'fortran_order' : True , 'shape' : ( +1 , 2 , ) }  \n`,
    npyHeader("<i2", "(1, 2)").padEnd(65_535),
  ];
  for (const header of headers) {
    using t = decodeNpy(npyFile(header, Int16Array.of(-1, 2, 99)));
    assert.deepEqual(await t.toArray(), [[-1, 2]], header);
  }
});

Deno.test("decodeNpy takes each spelling of a type as numpy.dtype does", async () => {
  const data = Uint8Array.from({ length: 16 }, (_, i) => i + 1), { refused, ...held } = codes;
  async function read(header) {
    using t = decodeNpy(npyFile(header, data));
    return [t.dtype, await t.bytes()];
  }
  const spellings = [
    ...Object.entries(held).flatMap(([usual, list]) => list.split(";").map((code) => [usual, code])),
    // NumPy 1 has these too.
    ...[["|b1", "bool8"], ["<i8", "int0"], ["<u8", "uint0"], ["<f8", "float_"]],
  ];
  for (const [usual, code] of spellings) {
    assert.deepEqual(await read(npyHeader(code, "()")), await read(npyHeader(usual, "()")), code);
  }
  assert.equal((await read("{'descr': ('<f', ()), 'fortran_order': False, 'shape': ()}"))[0], "float32");
  for (const code of [...refused.split(";"), "i4,f4", "2f4"]) {
    refuses(npyFile(npyHeader(code, "(0,)")), "TypeError", "cannot hold");
  }
});

Deno.test("decodeNpy refuses every truncation", () => {
  for (const { file } of readable) {
    for (let length = 0; length < file.length; length++) {
      refuses(file.subarray(0, length), "RangeError", "(not an .npy|ends inside|cut short)");
    }
  }
});

Deno.test("decodeNpy refuses an impossible header", () => {
  const good = npyHeader("<f8", "(0,)");
  const headers = [
    [npyHeader("<f8", "(2000000000,)"), "takes 16000000000 bytes, and it has 0"],
    [npyHeader("<f8", "(65536, 65536)"), "past the limit"],
    [npyHeader("<f8", `(0, ${"9".repeat(30)})`), "past the limit"],
    [npyHeader("<f8", `(${"1,".repeat(33)})`), "33 axes"],
    [npyHeader("<f8", "(-1,)"), "negative"],
    ...["(3)", "[3]", "(True,)", "('3',)", `(${"9".repeat(400)},)`]
      .map((shape) => [npyHeader("<f8", shape), "not a tuple of integers"]),
    ...["(1.5,)", "(1 2)", "(,)", "(1+1,)"].map((shape) => [npyHeader("<f8", shape), "malformed"]),
    [npyHeader("<f8", "(0,)", "0"), "fortran_order"],
    ...["<i3", "", "constructor"].map((descr) => [npyHeader(descr, "(0,)"), "not the code"]),
    [good.replace("{", "{'__proto__': 1, "), "exactly"],
    [good.replace("'shape'", "'form'"), "exactly"],
    [good.replace("{", "{'shape': (), "), "malformed"],
    [`${good}1`, "nothing more"],
    ["[]", "not a dict"],
    ["", "a value at its end"],
    ["(".repeat(60_000), "nesting"],
    [`'${"\\'".repeat(30_000)}`, "malformed"],
  ];
  for (const [header, message] of headers) refuses(npyFile(header), "RangeError", message);
  refuses(npyFile(good.padEnd(65_536), undefined, 2), "RangeError", "past the limit of 65535");
  refuses(npyFile(good, undefined, 4), "RangeError", "version 4.0");
});

Deno.test("decodeNpy checks its arguments", () => {
  const { file } = readable[0];
  refuses("data.npy", "TypeError", "expected a Uint8Array");
  assert.throws(() => decodeNpy(file, { dtype: "int8" }), /TypeError: Cannot run decodeNpy: unknown option/);
  assert.throws(
    () => decodeNpy(file, { device: "tpu" }),
    /RangeError: Cannot run decodeNpy: there is no device/,
  );
});

Deno.test("decodeNpy survives damaged files", () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from("0123456789(),-' <>")));
  const edits = fc.array(fc.tuple(fc.nat(90), byte), { maxLength: 3 });
  const property = fc.property(fc.constantFrom(...files), edits, ({ file }, edits) => {
    const damaged = Uint8Array.from(file);
    for (const [at, value] of edits) damaged[at] = value;
    decodesOrRefuses(damaged);
  });
  return fc.assert(property, FUZZ);
});

Deno.test("decodeNpy survives any values in the header", () => {
  const token = fc.constantFrom(
    ..."{}[](),:'\\-",
    "0",
    "7",
    "2147483647",
    "True",
    "None",
    "'<i4'",
    "'shape'",
  );
  const soup = fc.array(token).map((tokens) => tokens.join(""));
  const length = fc.oneof(fc.integer({ min: -1, max: 4 }), fc.bigInt({ min: 0n, max: 2n ** 70n }));
  const shape = fc.oneof(soup, fc.array(length, { maxLength: 4 }).map((list) => `(${list.join()},)`));
  const descr = fc.oneof(soup, fc.stringMatching(/^[<>|=]?[biufcMmOUV][1248]$/));
  const order = fc.oneof(soup, fc.constantFrom("True", "False"));
  const header = fc.tuple(descr, shape, order).map((fields) => npyHeader(...fields));
  const data = fc.uint8Array({ maxLength: 200, size: "max" });
  const file = fc.tuple(header, data, fc.constantFrom(1, 2, 3)).map((parts) => npyFile(...parts));
  return fc.assert(fc.property(file, decodesOrRefuses), FUZZ);
});
