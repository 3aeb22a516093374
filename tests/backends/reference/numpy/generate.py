"""Writes the NumPy-made values that pin the reference: python3 tests/backends/reference/numpy/generate.py [FAMILY...]

Each module of families/ has a function `cases()` that yields `pinned.case(...)` records, and becomes
data/FAMILY.bin.gz. families_test.ts runs every file that it finds there.
"""

import importlib
import sys
from pathlib import Path

sys.dont_write_bytecode = True

import numpy as np

from pinned import encode_family

HERE = Path(__file__).parent

for family in sys.argv[1:] or sorted(path.stem for path in (HERE / "families").glob("*.py")):
    with np.errstate(all="ignore"):
        cases = list(importlib.import_module(f"families.{family}").cases())
    data = encode_family(cases)
    (HERE / "data" / f"{family}.bin.gz").write_bytes(data)
    print(f"{family}: {len(cases)} cases, {len(data)} bytes")
