"""PyTorch's side of the jobs that are no single expression. Each sets itself up once, and gives the call."""

import json
import math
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


def trainer(weights, shapes, loss_of):
    shapes = json.loads(shapes)
    parts = weights.split([math.prod(shape) for shape in shapes])
    params = [part.view(shape).clone().requires_grad_() for part, shape in zip(parts, shapes)]
    adamw = torch.optim.AdamW(params, lr=1e-12, fused=True, capturable=weights.is_cuda)

    def step():
        adamw.zero_grad()
        with torch.enable_grad():
            loss = loss_of(*params)
            loss.backward()
        adamw.step()
        return loss.detach()

    return step


@cache
def cnn_step(pixels, ids, weights, shapes):
    images, labels = pixels.to(torch.uint8), ids.long() % 10

    def loss_of(w1, b1, w2, b2, w3, b3, w4, b4):
        x = (images.float() - 73).mul(1 / 90)[:, None]
        for weight, bias in (w1, b1), (w2, b2):
            x = F.max_pool2d(F.conv2d(x, weight, bias, padding=1), 2).relu()
        return F.cross_entropy(F.linear(F.linear(x.flatten(1), w3, b3).relu(), w4, b4), labels)

    return trainer(weights, shapes, loss_of)


@cache
def transformer_step(tokens, weights, shapes, heads):
    words = tokens.long() % json.loads(shapes)[0][0]
    ids, following = words[:, :-1].contiguous(), words[:, 1:].flatten()

    def loss_of(table, *params):
        pairs = zip(params[::2], params[1::2])
        linear = lambda x: F.linear(x, *next(pairs))
        norm = lambda x: F.layer_norm(x, x.shape[-1:], *next(pairs))
        x = F.embedding(ids, table)
        for _ in range(len(params) // 12):
            q, k, v = linear(norm(x)).view(*ids.shape, 3, heads, -1).permute(2, 0, 3, 1, 4)
            x = x + linear(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).reshape(x.shape))
            x = x + linear(F.gelu(linear(norm(x))))
        return F.cross_entropy(linear(x).flatten(0, 1), following)

    return trainer(weights, shapes, loss_of)
