"""Time and peak memory of `read_table` on tables of 100 MB, beside pandas told the dialect.

Run `python benchmarks/reading.py [MEGABYTES]`.
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from pls_core import read_table

# The columns of numbers, and what else is particular to each file.
CASES = {
    "wide": (6000, {}),
    "tall": (50, {}),
    "semicolons": (6000, {"sep": ";", "decimal": ","}),
    "in columns": (2000, {}),
    "1% empty": (6000, {}),
}


def write(path, case, megabytes):
    width, dialect = CASES[case]
    cells = np.random.default_rng(0).random((100, width)).round(6)
    if case == "1% empty":
        cells[cells < 0.01] = np.nan
    lines = pd.DataFrame(cells).to_csv(header=False, index=False, **dialect).splitlines()
    rows = range(int(megabytes * 1e6 / len(lines[0])))
    across, down = [f"{900 + 2 * c}" for c in range(width)], [f"S{row}" for row in rows]
    if case == "in columns":
        across, down = [f"S{c}" for c in range(width)], [f"{900 + 2 * row}" for row in rows]
    sep = dialect.get("sep", ",")
    with path.open("w") as file:
        print("", *across, sep=sep, file=file)
        file.writelines(f"{name}{sep}{lines[row % 100]}\n" for row, name in enumerate(down))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(megabytes=100):
    print(f"{'table':12}{'shape':>16}{'seconds':>9}{'pandas':>8}{'ratio':>7}{'peak / X':>10}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for case, (_, dialect) in CASES.items():
            write(path, case, float(megabytes))
            ours = seconds(lambda: read_table(path))
            theirs = seconds(lambda: pd.read_csv(path, index_col=0, **dialect))
            tracemalloc.start()
            X = read_table(path).X
            peak = tracemalloc.get_traced_memory()[1] / X.nbytes
            tracemalloc.stop()
            print(
                f"{case:12}{X.shape!s:>16}{ours:9.2f}{theirs:8.2f}{ours / theirs:7.2f}{peak:10.2f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
