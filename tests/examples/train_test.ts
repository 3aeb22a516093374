// The train example, on made-up IDX files.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { readExamples } from "../../examples/train/data.ts";
import { accuracy, train } from "../../examples/train/loop.ts";
import { init, memory, scope } from "../../mod.ts";

const IMAGES = "train-images-idx3-ubyte", LABELS = "train-labels-idx1-ubyte";

function idx(shape, valueAt) {
  const start = 4 + 4 * shape.length, bytes = new Uint8Array(start + shape.reduce((a, b) => a * b));
  [0x800 + shape.length, ...shape].forEach((word, i) => new DataView(bytes.buffer).setUint32(4 * i, word));
  return bytes.map((byte, i) => i < start ? byte : valueAt(i - start));
}

/** Each image has a bright band, whose height tells its class. The training files are plain, the others gzipped. */
async function withData(count, fn) {
  const folder = Deno.makeTempDirSync(),
    write = (name, bytes) => Deno.writeFileSync(join(folder, name), bytes);
  const pixel = (at) => Math.floor(at % 784 / 56) === Math.floor(at / 784) % 10 ? 255 : at * 7 % 41;
  write(IMAGES, idx([count, 28, 28], pixel));
  write(LABELS, idx([count], (i) => i % 10));
  write("t10k-images-idx3-ubyte.gz", gzipSync(idx([10, 28, 28], pixel)));
  write("t10k-labels-idx1-ubyte.gz", gzipSync(idx([10], (i) => i)));
  try {
    await init("cpu");
    await scope(() => fn(folder, write));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

async function runScript(folder, ...args) {
  const script = fileURLToPath(new URL("../../examples/train.ts", import.meta.url));
  const command = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", script, "--device", "cpu", ...args],
    env: { INIT_CWD: folder },
  });
  const { code, stdout, stderr } = await command.output();
  return { code, text: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

Deno.test("a resumed run has the bits of an unbroken one, from within an epoch and from its end", () =>
  withData(260, async (folder) => {
    const examples = readExamples(folder, "train"),
      [whole, parts] = ["whole", "parts"].map((name) => join(folder, `${name}.safetensors`));
    const before = memory().live, reported = [];
    await scope(async () => {
      await train(examples, { epochs: 2, checkpoint: whole }, () => {});
      for (const until of [1, 2, 9, 9]) {
        await train(examples, { epochs: 2, checkpoint: parts, until }, ({ step }) => reported.push(step));
      }
    });
    assert.deepEqual(reported, [1, 2, 4]);
    assert.ok(Buffer.from(Deno.readFileSync(parts)).equals(Deno.readFileSync(whole)));
    assert.equal(memory().live, before);
    await assert.rejects(
      train(examples, { epochs: 3, checkpoint: parts }, () => {}),
      /a run of 4 steps, not 6/,
    );
  }));

Deno.test("the network learns", () =>
  withData(20, async (folder) => {
    const losses = [], run = { epochs: 30, checkpoint: join(folder, "run.safetensors") };
    const params = await train(readExamples(folder, "train"), run, ({ loss }) => losses.push(loss));
    assert.ok(losses.at(-1) < losses[0] / 10, `${losses}`);
    assert.equal(await accuracy(params, readExamples(folder, "t10k")), 1);
  }));

Deno.test("files that are cut short, or hold something else, are refused by name", async () => {
  const images = idx([4, 28, 28], (i) => i);
  for (
    const [name, bytes, message] of [
      [
        IMAGES,
        images.subarray(0, 100),
        /images-idx3-ubyte has 84 bytes of data, but its shape \[4,28,28\] needs 3136/,
      ],
      [IMAGES, images.subarray(0, 6), /images-idx3-ubyte is not an IDX file/],
      [IMAGES, gzipSync(images).subarray(0, 100), /images-idx3-ubyte cannot be read/],
      [LABELS, images, /labels-idx1-ubyte is not an IDX file of bytes with 1 axis/],
      [IMAGES, idx([4, 5, 5], () => 0), /images of 5 by 5, but needs some of 28 by 28/],
      [LABELS, idx([3], () => 0), /4 images but 3 labels/],
      [LABELS, idx([4], () => 10), /the label 10/],
    ]
  ) {
    await withData(4, (folder, write) => {
      write(name, bytes);
      assert.throws(() => readExamples(folder, "train"), message);
    });
  }
});

Deno.test("the script shows its progress and saves beside the caller, and says where missing files are", () =>
  withData(4, async (folder) => {
    const trained = await runScript(folder, ".", "--epochs", "2");
    assert.equal(trained.code, 0, trained.text);
    assert.match(trained.text, /step 2\/2 \| loss \d\.\d+ \| \d+ images\/s.*Test accuracy: [\d.]+%/s);
    assert.ok(Deno.statSync(join(folder, "fashion-mnist.safetensors")).isFile);
    const missing = await runScript(folder, "nowhere");
    assert.equal(missing.code, 1);
    assert.match(
      missing.text,
      /nowhere.train-images-idx3-ubyte is missing.*apt-get install dataset-fashion-mnist\n$/,
    );
  }));
