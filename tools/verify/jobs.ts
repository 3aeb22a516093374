// Small whole programs, for what the table of single ops does not reach: gradients, batching, replay, complex
// numbers, and the transforms and factorizations that take several kernels.
import {
  type AnyDType,
  compile,
  complex,
  eye,
  fft,
  grad,
  hessian,
  jvp,
  linalg,
  nn,
  optim,
  type Tensor,
  vmap,
} from "../../mod.ts";

type Floats = Tensor<"float32" | "float64">;

/** Gives normal values of a shape: the same on each device, and others at each call. */
export type Draw = (...shape: number[]) => Floats;

const weighted = (t: Tensor, draw: Draw): Tensor => t.mul(draw(...t.shape)).sum();

/** Its results must not be much smaller than the terms that they are made of. */
export const JOBS: Readonly<Record<string, (draw: Draw) => Tensor<AnyDType>[]>> = {
  training(draw) {
    const images = draw(4, 2, 8, 8),
      labels = draw(4, 5).argmax(1),
      sgd = optim.sgd({ rate: 0.1, momentum: 0.9 });
    let params = { filters: draw(6, 2, 3, 3), weight: draw(5, 96).mul(0.1) }, state = sgd.init(params);
    const lossOf = ({ filters, weight }: typeof params): Tensor => {
      const features = nn.maxPool2d(nn.conv2d(images, filters, { padding: 1 }).gelu(), 2).reshape([4, -1]);
      return nn.crossEntropy(nn.linear(nn.layerNorm(features), weight), labels);
    };
    using step = compile((now: typeof params, kept: typeof state) =>
      sgd.update(now, grad(lossOf)(now), kept)
    );
    // The later steps are replayed.
    for (let i = 0; i < 3; i++) [params, state] = step(params, state);
    return [params.filters, params.weight];
  },
  gradients(draw) {
    const ids = draw(30, 7).argmax(1);
    return [grad((table: Floats) => weighted(table.take(ids, 0).cumsum(0).tanh().sort(), draw))(draw(7, 8))];
  },
  attention(draw) {
    const attend = (q: Floats, k: Floats, v: Floats): Tensor =>
      weighted(nn.attention(q, k, v, { causal: true }), draw);
    return grad(attend, { argnums: [0, 1, 2] })(draw(2, 30, 8), draw(1, 30, 8), draw(1, 30, 8));
  },
  transforms(draw) {
    const weight = draw(4, 4), energy = (x: Floats): Tensor => weight.matmul(x).logsumexp();
    return [
      vmap(grad(energy))(draw(9, 4)),
      hessian(energy)(draw(4)),
      jvp((x) => x.sin().cumprod(), [draw(5)], [draw(5)])[1],
    ];
  },
  complex(draw) {
    const [a, b] = [0, 1].map(() => complex(draw(20, 20), draw(20, 20)));
    return [a.div(b.exp()).sqrt(), a.matmul(b.conj()).cumsum(1)];
  },
  spectrum(draw) {
    const signal = complex(draw(2 ** 14), draw(2 ** 14));
    return [
      fft.fft(signal),
      fft.irfft(fft.rfft(draw(3, 97)).mul(draw(49)), { n: 97 }),
      fft.fftn(draw(12, 40)),
    ];
  },
  solving(draw) {
    const root = draw(70, 70), a = root.matmul(root.transpose()).add(eye(70, { dtype: root.dtype }).mul(70));
    return [
      linalg.solve(a.flip(0), draw(70, 3)),
      linalg.cholesky(a),
      grad((x: Floats) => linalg.slogdet(x).logabsdet)(a),
    ];
  },
  factorizations(draw) {
    const a = draw(80, 70), { u, s, vh } = linalg.svd(a, { fullMatrices: false });
    return [s, u.mul(s).matmul(vh), linalg.qr(a).r.abs(), linalg.eigvalsh(a.slice(":70"))];
  },
};

/** Their shaders take longest to compile, so a short run has them only if they are named. */
export const LONG_JOBS: readonly string[] = ["attention", "solving", "factorizations"];
