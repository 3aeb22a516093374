"""Prints npy_codes.json: what numpy.dtype makes of each spelling of a type, as its kind and width."""
import json
import string

import numpy as np

bodies = [*string.ascii_letters, "?", *np.sctypeDict, "f04", "f+4", "i 2", "M8[25us]", "m8[s/2]", "datetime64[ns]"]
bodies += [kind + str(width) for kind in "biufcMmSUV" for width in (1, 2, 4, 8, 16)]
codes = {}
for code in [order + body for body in bodies for order in ("", "<", ">", "=", "|")] + ["()f4", "()>i2"]:
    try:
        dtype = np.dtype(code)
    except TypeError:
        continue
    held = dtype.kind in "biufMm" and dtype.itemsize <= 8 or dtype.kind == "c" and dtype.itemsize <= 16
    codes.setdefault(dtype.str.split("[")[0] if held else "refused", []).append(code)
print(json.dumps({key: ";".join(found) for key, found in codes.items()}, indent=2))
