"""PyTorch's side of the jobs that are no single expression. Each sets itself up once, and gives the call."""

from functools import cache

import torch
import torch.nn.functional as F


@cache
def mlp_step(labels, x, *layers):
    y, layers = labels.long().flatten() % 10, [w.detach().requires_grad_() for w in layers]

    def step():
        u, v, w = layers
        with torch.enable_grad():
            gradients = torch.autograd.grad(F.cross_entropy(((x @ u).relu() @ v).relu() @ w, y), layers)
        return [torch.add(w, g, alpha=-0.1) for w, g in zip(layers, gradients)][0]

    return step


@cache
def gpt2(keys, table, matrices, vectors, caches, past):
    n, width, heads = len(keys), table.shape[1], caches.shape[2]
    ids, layers = keys.long() % len(table), []
    for flat, vector, cached in zip(matrices, vectors, caches):
        parts = flat.split([k * width**2 for k in (3, 1, 4, 4)])
        shaped = [p.view(rows, -1) for p, rows in zip(parts, (width, width, width, 4 * width))]
        layers.append([t.clone() for t in (*shaped, *vector.split([k * width for k in (1, 1, 3, 4)]), *cached)])

    def step():
        x = table[ids]
        for qkv, out, up, down, gain, bias, qkv_bias, up_bias, K, V in layers:
            mixed = torch.addmm(qkv_bias, F.layer_norm(x, (width,), gain, bias), qkv)
            q, K[:, past : past + n], V[:, past : past + n] = mixed.view(n, 3, heads, -1).permute(1, 2, 0, 3)
            seen = F.scaled_dot_product_attention(
                q[None], K[None, :, : past + n], V[None, :, : past + n], is_causal=n > 1
            )[0]
            x = x + torch.addmm(bias, seen.transpose(0, 1).reshape(n, width), out)
            hidden = F.gelu(torch.addmm(up_bias, F.layer_norm(x, (width,), gain, bias), up))
            x = x + torch.addmm(bias, hidden, down)
        return (x[-1] @ table.T).argmax()

    return step
