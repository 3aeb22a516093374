# For each line "NAME N FOLDER": the relative RMS errors of FOLDER/result.npy and of SciPy's result, on FOLDER/input.npy.
import sys

import numpy as np
import scipy.fft

assert np.finfo(np.longdouble).nmant > 52, "the true results need a long double that is wider than float64"

for line in sys.stdin:
    name, n, folder = line.rstrip("\n").split(" ", 2)
    transform, x = getattr(scipy.fft, name), np.load(f"{folder}/input.npy")
    true = transform(x.astype(np.promote_types(x.dtype, np.longdouble)), int(n))
    results = np.load(f"{folder}/result.npy"), transform(x, int(n))
    print(*(float(np.linalg.norm(y - true) / np.linalg.norm(true)) for y in results), flush=True)
