"""Writes pytorch_values.json: what PyTorch gives in float64 for the layers, their gradients and the optimisers.

Run it with a Python that has torch. An input is stored as its shape and a seed, from which `wave` makes its values.
"""

import json
import math
import re
from pathlib import Path

import torch
import torch.nn.functional as F

torch.set_default_dtype(torch.float64)


def wave(shape, seed):
    """Multiples of 1/16 below 2 in size, which every float dtype holds, and of which some are equal."""
    places = torch.arange(math.prod(shape))
    return (((places * (places + 7) + seed * 13) % 61 - 30) / 16).reshape(shape)


def x(*shape, positive=False):
    return {"wave": shape, **({"positive": True} if positive else {})}


def labels(*values):
    return {"labels": values}


def rope(x, offset=0, base=10000, frequencies=None):
    half = x.shape[-1] // 2
    rates = base ** (-torch.arange(half) / half) if frequencies is None else frequencies
    angles = (torch.arange(x.shape[-2]) + offset)[:, None] * rates
    a, b = x[..., :half], x[..., half:]
    return torch.cat([a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1)


LAYERS = {
    "silu": F.silu,
    "gelu": F.gelu,
    "nn.linear": F.linear,
    "nn.layerNorm": lambda x, **options: F.layer_norm(x, x.shape[-1:], **options),
    "nn.rmsNorm": lambda x, eps=1e-6, **options: F.rms_norm(x, x.shape[-1:], eps=eps, **options),
    "nn.groupNorm": F.group_norm,
    "nn.batchNorm": lambda x, **options: F.batch_norm(x, None, None, training=True, **options),
    "nn.rope": rope,
    "nn.leakyRelu": lambda x, slope=0.01: F.leaky_relu(x, slope),
    "nn.maxPool1d": F.max_pool1d,
    "nn.maxPool2d": F.max_pool2d,
    "nn.avgPool1d": F.avg_pool1d,
    "nn.avgPool2d": F.avg_pool2d,
    "nn.interpolate": F.interpolate,
    "nn.crossEntropy": F.cross_entropy,
    "nn.binaryCrossEntropy": F.binary_cross_entropy_with_logits,
    "nn.mse": F.mse_loss,
    "nn.huber": F.huber_loss,
}

CALLS = [
    ("silu", [x(6)], {}),
    ("gelu", [x(6)], dict(approximate="tanh")),
    ("nn.linear", [x(2, 3), x(2, 3)], dict(bias=x(2))),
    ("nn.layerNorm", [x(2, 5)], dict(weight=x(5), bias=x(5))),
    ("nn.rmsNorm", [x(2, 5)], dict(weight=x(5))),
    ("nn.groupNorm", [x(2, 4, 2), 2], dict(weight=x(4), bias=x(4), eps=0.1)),
    ("nn.batchNorm", [x(2, 2, 3)], dict(weight=x(2), bias=x(2))),
    ("nn.rope", [x(2, 2, 4)], dict(offset=3, base=100)),
    ("nn.rope", [x(3, 4)], dict(frequencies=x(2))),
    ("nn.leakyRelu", [x(6)], {}),
    ("nn.maxPool1d", [x(1, 9), 3], dict(stride=2, padding=1)),
    ("nn.maxPool2d", [x(1, 1, 3, 5), 2], dict(ceilMode=True)),
    ("nn.avgPool1d", [x(1, 1, 8), 3], dict(stride=2, padding=1, ceilMode=True)),
    ("nn.avgPool2d", [x(1, 3, 5), [2, 3]], dict(padding=1, ceilMode=True, countIncludePad=False)),
    ("nn.interpolate", [x(1, 1, 2, 7), [3, 3]], {}),
    *[
        ("nn.interpolate", [x(1, 1, 2, 7), [3, 3]], dict(mode=mode, alignCorners=corners, antialias=antialias))
        for mode in ["bilinear", "bicubic"] for corners in [False, True] for antialias in [False, True]
    ],
    ("nn.crossEntropy", [x(3, 4), labels(3, -100, 0)], {}),
    ("nn.crossEntropy", [x(3, 4), labels(3, 1, 0)], dict(ignoreIndex=1, labelSmoothing=0.2, reduction="none")),
    ("nn.crossEntropy", [x(2, 3), x(2, 3, positive=True)], dict(labelSmoothing=0.1)),
    ("nn.binaryCrossEntropy", [x(5), x(5, positive=True)], {}),
    ("nn.mse", [x(5), x(5)], dict(reduction="sum")),
    ("nn.huber", [x(6), x(6)], dict(delta=0.85, reduction="none")),
]


def listed(t):
    return [float(f"{value:.14g}") for value in t.flatten().tolist()]


def snake(options):
    return {re.sub("[A-Z]", lambda m: "_" + m[0].lower(), key): value for key, value in options.items()}


def layer(name, args, options):
    """The result, its gradients under the cotangent of seed 9, and the first one's own gradient under that of seed 8."""
    floats = []

    def make(arg):
        if not isinstance(arg, dict):
            return arg
        if "labels" in arg:
            return torch.tensor(arg["labels"])
        values = wave(arg["wave"], len(floats))
        floats.append((values.abs() / 2 if "positive" in arg else values).requires_grad_())
        return floats[-1]

    operands = list(map(make, args))
    result = LAYERS[name](*operands, **{key: make(value) for key, value in snake(options).items()})
    gradients = torch.autograd.grad(result, floats, wave(result.shape, 9), create_graph=True)
    first = (gradients[0] * wave(floats[0].shape, 8)).sum() + 0 * floats[0].sum()
    second, = torch.autograd.grad(first, floats[0])
    return dict(name=name, args=args, options=options, shape=result.shape, result=listed(result),
                gradients=list(map(listed, gradients)), second=listed(second))


def trajectory(name, options, scheduled=False, clip=None):
    """Eight steps down the sum of `p ** 4 / 4 + p * wave`, with both parameters after each."""
    params = [wave([2], 0).requires_grad_(), wave([1, 2], 1).requires_grad_()]
    kind = dict(sgd=torch.optim.SGD, adam=torch.optim.Adam, adamw=torch.optim.AdamW)[name]
    optimizer = kind(params, **{"lr" if key == "rate" else key: value for key, value in snake(options).items()})
    schedules = torch.optim.lr_scheduler
    if scheduled:
        parts = [schedules.LinearLR(optimizer, 1 / 3, total_iters=2), schedules.CosineAnnealingLR(optimizer, 5, 0.01)]
        schedule = schedules.SequentialLR(optimizer, parts, [3])
    steps = []
    for step in range(8):
        for p in params:
            p.grad = p.detach() ** 3 + wave(p.shape, step)
        if clip:
            torch.nn.utils.clip_grad_norm_(params, clip)
        optimizer.step()
        if scheduled:
            schedule.step()
        steps.append([value for p in params for value in listed(p)])
    return dict(name=name, options=options, scheduled=scheduled, clip=clip, steps=steps)


def running_statistics():
    """After three batches, with the result of a fourth in evaluation."""
    norm = torch.nn.BatchNorm1d(2)
    for seed in range(3):
        norm(wave([3, 2, 2], seed))
    return dict(mean=listed(norm.running_mean), variance=listed(norm.running_var), result=listed(norm.eval()(wave([1, 2, 2], 3))))


TRAJECTORIES = [
    trajectory("sgd", {}),
    trajectory("sgd", dict(rate=0.05, momentum=0.9, weightDecay=0.1)),
    trajectory("sgd", dict(rate=0.05, momentum=0.8, nesterov=True), clip=2.5),
    trajectory("adam", {}),
    trajectory("adam", dict(rate=0.1, betas=[0.0, 0.9], eps=0.01, weightDecay=0.2)),
    trajectory("adamw", dict(rate=0.1)),
    trajectory("adamw", dict(rate=0.1, weightDecay=0.3), scheduled=True, clip=2.5),
]


def lines(entries):
    return "[\n" + ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries) + "\n]"


Path(__file__).with_name("pytorch_values.json").write_text(
    f'{{"torch":"{torch.__version__}",\n"layers":{lines(layer(*call) for call in CALLS)},\n'
    f'"trajectories":{lines(TRAJECTORIES)},\n"running":{json.dumps(running_statistics())}}}\n'
)
