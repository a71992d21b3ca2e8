"""Reproduce the paper's figures and its Table 2, first at its settings and then at our defaults."""

import argparse
from pathlib import Path

from benches.paper import classification, shapes, timing

EXPERIMENTS = {
    "figure3": shapes.figure3,
    "figure4": shapes.figure4,
    "figure5": timing.figure5,
    "figure6": timing.figure6,
    "table2": classification.table2,
    "figure7": classification.figure7,
    "figure8": classification.figure8,
    "figure9": shapes.figure9,
    "figure10": classification.figure10,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benches.paper", description=__doc__)
    parser.add_argument("names", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--data", type=Path, help="the real data; see docs/benchmarks.md")
    parser.add_argument("--out", type=Path, default=Path("docs/figures"), help="where plots go")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        experiment = EXPERIMENTS[name]
        print(f"\n{name}: {experiment.__doc__}", flush=True)
        if experiment.__module__ != classification.__name__:
            experiment(arguments.out)
        elif arguments.data:
            experiment(arguments.out, arguments.data)
        else:
            parser.error(f"{name} needs --data")


if __name__ == "__main__":
    main()
