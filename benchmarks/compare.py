"""Time pls_core against the fastest peer that gives the same answer.

pip install ".[peers]"
python -m benchmarks.compare [GROUP ...] [--fresh N]
"""

import argparse
import statistics
from functools import partial

import numpy as np

from .peers import classification, regression, resampling, variety
from .peers.race import duration, run_race

AIMS = {"pls-folds": 5, "steps-and-gaps": 5}  # times the fastest peer; 2 for the other groups
NEAR_FLOOR = 1.25


def pls_fit(n, p, q, K):
    return f"{n}×{p}, q={q}, K={K}", partial(regression.fit, n, p, q, K)


def pls_folds(n, p, q, K, count):
    kind = "leave-one-out" if count == n else f"{count}-fold"
    return f"{n}×{p}, q={q}, K={K}, {kind}", partial(regression.folds, n, p, q, K, count)


def pca(n, p, K):
    return f"{n}×{p}, K={K or 'all'}", partial(classification.pca, n, p, K)


def discriminant(kind, n, p, count, shrinkage):
    return (
        f"{'shrunk ' * bool(shrinkage)}{kind} {n}×{p}, {count} classes",
        partial(classification.discriminant, kind, n, p, count, shrinkage),
    )


def other_fit(n, p, q, K, form):
    return f"{n}×{p}, q={q}, K={K}, {form}", partial(variety.fit, n, p, q, K, form)


def other_folds(n, p, K, count, form):
    return f"{n}×{p}, K={K}, {count} folds, {form}", partial(variety.folds, n, p, K, count, form)


def classifier(n, p, count, K):
    return f"PLSDA({K}), {n}×{p}, {count} classes", partial(variety.classifier, n, p, count, K)


def listed():
    return {
        "pls-fit": [
            pls_fit(*shape)
            for shape in [
                (60, 401, 1, 10),
                (400, 644, 39, 50),
                (400, 10304, 40, 50),
                (100, 20000, 1, 10),
                (100000, 200, 1, 20),
                (100000, 200, 10, 20),
                (20000, 1000, 1, 30),
                (2000, 2000, 5, 20),
            ]
        ],
        "pls-folds": [
            *(
                pls_folds(n, p, 1, K, count)
                for n, p, K in [(60, 401, 10), (500, 1000, 20), (100, 20000, 10)]
                for count in (n, 10)
            ),
            ("ORL, q=39, K=50, leave-one-out", regression.orl_leave_one_out),
            pls_folds(20000, 200, 5, 20, 10),
        ],
        "corners": [
            *(other_fit(100, 50, q, 10, "many responses") for q in (1000, 2000)),
            *(other_folds(80, 700, 10, 80, form) for form in ("MSC", "a gap")),
            classifier(2000, 256, 200, 50),
        ],
        "pca": [
            pca(n, p, K)
            for n, p in [(400, 644), (400, 10304), (100000, 200), (2000, 2000)]
            for K in (50, None)
        ],
        "discriminant": [
            discriminant(*case)
            for case in [
                ("LDA", 400, 50, 40, 0),
                ("QDA", 400, 50, 40, 0.1),
                ("LDA", 100000, 100, 10, 0),
                ("QDA", 100000, 100, 10, 0),
                ("LDA", 400, 2576, 40, 0.1),
            ]
        ],
        "orl": [
            *(
                (f"{kind}(50), leave-one-out, every K", partial(classification.orl_pipelines, kind))
                for kind in ("PLSDA", "PCADA")
            )
        ],
        "orl-ikpls": [
            ("PLSDA(50) against the regression alone", classification.orl_against_regression)
        ],
        "predict": [
            ("one row of 401", partial(regression.predict, 60, 401, 10, 1)),
            ("100000×200", partial(regression.predict, 1000, 200, 20, 100000)),
        ],
        "import": [("a new interpreter", regression.import_time)],
        "resampling": [
            case
            for name, K in [("gasoline", 10), ("ALL/AML", 5)]
            for case in [
                (f"{name}, 999 permutations, K={K}", partial(resampling.permutations, name, K)),
                (f"{name}, nested", partial(resampling.nested, name)),
            ]
        ],
        "streaming": [
            (
                f"PCA 1000000×200 in chunks of {chunk}",
                partial(resampling.streaming_pca, 10**6, 200, chunk),
            )
            for chunk in (1000, 10000)
        ],
    }


def fresh(count, seed):
    random = np.random.default_rng(seed)

    def between(low, high):
        return int(np.exp(random.uniform(np.log(low), np.log(high + 1))))

    def shape(cells):
        n, p = between(30, 50000), between(10, 20000)
        return (n, p) if n * p <= cells else shape(cells)

    def problem(cells):
        n, p = shape(cells)
        return n, p, random.choice([1, between(2, 20)]), between(2, min(30, n // 2, p))

    def folds():
        n, p, q, K = problem(2e6)
        return pls_folds(n, p, q, K, n if n < 300 and random.random() < 0.5 else between(3, 20))

    def principal():
        n, p = shape(5e6)
        return pca(n, p, random.choice([None, between(1, min(n, p) // 2)]))

    def classes():
        G = between(2, 30)
        return discriminant(
            random.choice(["LDA", "QDA"]), G * between(5, 2000), between(5, 400), G, 0.1
        )

    def other_inputs():
        (n, p, q, K), form = problem(2e6), random.choice(["float32", "a frame", "weights", "", ""])
        if not form:
            n, p, form = between(8, 200), between(3, 200), "tiny, or many responses"
            q, K = between(1, 2000), between(1, min(10, n // 2, p))
        return other_fit(n, p, q, K, form)

    def steps_and_gaps():
        n, forms = between(30, 500), ["SNV", "a derivative", "MSC", "a gap", "groups"]
        count = n if n < 120 and random.random() < 0.5 else between(3, 15)
        return other_folds(n, between(50, 2000), between(2, 15), count, random.choice(forms))

    def other_models():
        kind, n, p = (
            random.choice(["PLSDA", "OPLS", "KernelPLS", "AutoPLS"]),
            between(40, 800),
            between(50, 1200),
        )
        if kind == "PLSDA":
            return classifier(n, p, between(2, n // 5), between(2, 20))
        return f"{kind}, {n}×{p}", partial(variety.model, kind, n, p, between(2, 10))

    makers = {
        "pls-fit": lambda: pls_fit(*problem(1e7)),
        "pls-folds": folds,
        "pca": principal,
        "discriminant": classes,
        "other-inputs": other_inputs,
        "steps-and-gaps": steps_and_gaps,
        "other-models": other_models,
    }
    return {group: [make() for _ in range(count)] for group, make in makers.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(listed())} (default: all)")
    parser.add_argument("--fresh", type=int, metavar="N", help="draw N random shapes a group")
    parser.add_argument("--seed", type=int, help="of the fresh shapes (default: a new one)")
    arguments = parser.parse_args()
    cases = listed()
    if arguments.fresh:
        seed = np.random.default_rng().integers(10**6) if arguments.seed is None else arguments.seed
        print(f"Fresh shapes from seed {seed}.\n")
        cases = fresh(arguments.fresh, seed)
    if unknown := set(arguments.groups) - set(cases):
        parser.error(f"no group {', '.join(unknown)}; choose from {', '.join(cases)}")
    for group in arguments.groups or cases:
        print(
            f"| {group} | pls_core | fastest peer | its time | ratio | over the floor |\n"
            "|---|--:|---|--:|--:|--:|"
        )
        ratios, notes, n_met, n_slower = [], [], 0, 0
        aim = AIMS.get(group, 2)
        for name, make in cases[group]:
            outcome = run_race(make())
            ratios.append(outcome.ratio)
            n_met += outcome.ratio >= aim or outcome.ours <= NEAR_FLOOR * (outcome.floor or 0)
            n_slower += outcome.ratio < 1 and outcome.ours > 1e-3
            floor = f"{outcome.ours / outcome.floor:.1f}x" if outcome.floor else ""
            print(
                f"| {name} | {duration(outcome.ours)} | {outcome.peer} | "
                f"{duration(outcome.theirs)} | **{outcome.ratio:.2f}x** | {floor} |",
                flush=True,
            )
            notes += [f"{peer} on {name}" for peer in outcome.disagreed]
        print(
            f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x."
            + f" {n_met} of {len(ratios)} reach {aim}x or their floor; {n_slower} over 1 ms lose."
            + (f" Another answer, so not counted: {'; '.join(notes)}." if notes else "")
            + "\n"
        )


if __name__ == "__main__":
    main()
