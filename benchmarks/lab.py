"""The time to know a C strategy's edge to ±0.001, by the method of `precision`.

The strategy is the shipped best chart, which doubles and surrenders, and the command is the whole
of `bj-lab compare`: it compiles the strategy afresh on every try.
"""

from benchmarks import precision

TARGET = 10


def run() -> bool:
    return precision.measure(["bj-lab", "compare", "chart"], 0.001, TARGET)
