"""Writes numpy_values.json: each op of the namespace fft under each kind of option. Format the result with deno fmt."""

import json
from pathlib import Path

import numpy as np

parts = (np.arange(24) * 7 % 11 - 5.0).reshape(3, 4, 2)
inputs = {"real": parts[..., 0], "complex": parts[..., 0] + 1j * parts[..., 1]}
ONE = [{}, {"axis": 0, "norm": "ortho"}, {"n": 3, "norm": "forward"}, {"n": 7}]
SEVERAL = [{}, {"s": [5, 2], "axes": [1, 0], "norm": "ortho"}, {"axes": [0], "norm": "forward"}]


def case(name, options, *operands):
    result = getattr(np.fft, name)(*operands, **options)
    values = np.ascontiguousarray(result).view("float64").ravel().round(13) + 0.0
    return [name, options, list(result.shape), " ".join(f"{value:.16g}" for value in values)]


cases = []
for names, choices in [("fft ifft rfft irfft hfft ihfft", ONE), ("fftn ifftn rfftn irfftn", SEVERAL), ("fft2 ifft2 rfft2 irfft2", [{}])]:
    for name in names.split():
        kind = "real" if name.startswith(("rfft", "ihfft")) else "complex"
        cases += [[kind, *case(name, options, inputs[kind])] for options in choices]
cases += [["real", *case(name, {}, inputs["real"])] for name in ["fft", "ifftn", "irfft"]]
cases += [["complex", *case(name, options, inputs["complex"])] for name in ["fftshift", "ifftshift"] for options in [{}, {"axes": 0}]]
cases += [[n, *case(name, {"d": 0.3}, n)] for name in ["fftfreq", "rfftfreq"] for n in [1, 5, 6]]
Path(__file__).with_name("numpy_values.json").write_text(json.dumps({"parts": parts.tolist(), "cases": cases}))
