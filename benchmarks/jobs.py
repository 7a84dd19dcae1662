"""Time whole jobs on every core and on one, and against an earlier commit.

python -m benchmarks.jobs [GROUP ...] [--against COMMIT] [--matching TEXT]
"""

import argparse
import io
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import warnings
from pathlib import Path

from .job_list import jobs
from .peers.race import duration, seconds

ROOT = Path(__file__).parent.parent
SECONDS_TO_REPEAT, MAX_REPEATS = 1.0, 20


def print_best_time(group, name):
    """Time one job in this process. A quick one is repeated, and its best time counts."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        run, times = jobs()[group][name](folder), []
        while sum(times) < SECONDS_TO_REPEAT and len(times) < MAX_REPEATS:
            times.append(seconds(run)[0])
    print(min(times))


def time_job(group, name, package_folder, threads):
    """Time a job in a new interpreter, which imports the pls_core in this folder."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": str(threads)}
    environment.pop("OPENBLAS_NUM_THREADS", None)  # it would take precedence
    code = f"from benchmarks.jobs import print_best_time; print_best_time({group!r}, {name!r})"
    command = [sys.executable, "-c", code]
    return float(subprocess.check_output(command, cwd=package_folder, env=environment))


def extract_package(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit, "pls_core"], cwd=ROOT)
    tarfile.open(fileobj=io.BytesIO(archive)).extractall(folder, filter="data")


def summarise(ratios):
    return f"geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(jobs())} (default: all)")
    parser.add_argument("--against", metavar="COMMIT", help="also time this commit")
    parser.add_argument("--matching", metavar="TEXT", default="", help="only jobs named with this")
    arguments, cores = parser.parse_args(), os.cpu_count()
    if unknown := set(arguments.groups) - set(jobs()):
        parser.error(f"no group {', '.join(unknown)}; choose from {', '.join(jobs())}")
    ratios = {
        "over one core": [],
        **({f"over {arguments.against}": []} if arguments.against else {}),
    }
    with tempfile.TemporaryDirectory() as earlier:
        if arguments.against:
            extract_package(arguments.against, earlier)
        rivals = dict(zip(ratios, [(ROOT, 1), (earlier, cores)]))
        for group in arguments.groups or jobs():
            print(f"| {group} | {cores} cores | {' | '.join(ratios)} |")
            print("|---|--:|" + "--:|" * len(ratios))
            for name in (name for name in jobs()[group] if arguments.matching in name):
                ours = time_job(group, name, ROOT, cores)
                for title, rival in rivals.items():
                    ratios[title].append(time_job(group, name, *rival) / ours)
                cells = " | ".join(f"{column[-1]:.2f}x" for column in ratios.values())
                print(f"| {name} | {duration(ours)} | {cells} |", flush=True)
            print()
    for title, column in ratios.items():
        print(f"{len(column)} jobs {title}: {summarise(column)}.")


if __name__ == "__main__":
    main()
