"""Time whole jobs on every core and on one, and against an earlier commit.

python -m benchmarks.jobs [GROUP ...] [--against COMMIT] [--matching TEXT]
"""

import argparse
import io
import os
import re
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import warnings
from contextlib import ExitStack
from pathlib import Path

from .job_list import DOES_MORE, jobs
from .peers.race import SETTLE_SECONDS, duration, seconds

ROOT = Path(__file__).parent.parent
# The rivals take turns, so that a slow spell of the machine falls on them alike.
MAX_ROUNDS, SECONDS_PER_TURN, SECONDS_PER_RIVAL = 4, 0.2, 3


def serve(group, name):
    """Prepare one job, and print its best time in a short turn whenever a line is read."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        run = jobs()[group][name](folder)
        print(0, flush=True)
        for _ in sys.stdin:
            times = []
            while sum(times) < SECONDS_PER_TURN:
                times.append(seconds(run)[0])
            print(min(times), flush=True)


def start_worker(group, name, package_folder, threads):
    """Serve a job from a new interpreter, which imports the pls_core in this folder."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": str(threads)}
    environment.pop("OPENBLAS_NUM_THREADS", None)  # it would take precedence
    code = f"from benchmarks.jobs import serve; serve({group!r}, {name!r})"
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    command = [sys.executable, "-c", code]
    return subprocess.Popen(command, cwd=package_folder, env=environment, **pipes)


def best_times(group, name, rivals):
    """Return each rival's best time for a job. A rival is a folder and a number of threads."""
    with ExitStack() as stack:
        workers = {stack.enter_context(start_worker(group, name, *one)): [] for one in rivals}
        for worker in workers:
            float(worker.stdout.readline())  # it is ready
        for _ in range(MAX_ROUNDS):
            for worker, times in workers.items():
                if sum(times) < SECONDS_PER_RIVAL:
                    time.sleep(SETTLE_SECONDS)
                    print(file=worker.stdin, flush=True)
                    times.append(float(worker.stdout.readline()))
    return [min(times) for times in workers.values()]


def extract_package(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit, "pls_core"], cwd=ROOT)
    tarfile.open(fileobj=io.BytesIO(archive)).extractall(folder, filter="data")


def summarise(title, ratios):
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"{len(ratios)} jobs {title}: geometric mean {mean:.2f}x, least {min(ratios):.2f}x.")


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
        marks = []
        rivals = [(ROOT, cores), (ROOT, 1), (earlier, cores)][: 1 + len(ratios)]
        for group in arguments.groups or jobs():
            print(f"| {group} | {cores} cores | {' | '.join(ratios)} |")
            print("|---|--:|" + "--:|" * len(ratios))
            for name in (name for name in jobs()[group] if arguments.matching in name):
                ours, *others = best_times(group, name, rivals)
                for column, theirs in zip(ratios.values(), others):
                    column.append(theirs / ours)
                cells = " | ".join(f"{column[-1]:.2f}x" for column in ratios.values())
                marks.append(" †" if re.search(DOES_MORE, name) else "")
                print(f"| {name}{marks[-1]} | {duration(ours)} | {cells} |", flush=True)
            print()
    for title, column in ratios.items():
        summarise(title, column)
        summarise(f"marked †, {title}", [ratio for ratio, mark in zip(column, marks) if mark])
        summarise(f"unmarked, {title}", [ratio for ratio, mark in zip(column, marks) if not mark])


if __name__ == "__main__":
    main()
