"""How long a class of 300 takes from its export to its grades, and whether they are right.

Each student has a player and a dealer: see `generate`. The time is the wall time of `intake` and
`grade`, in one run on all cores. It needs `gcc`, `make`, `python3`, a JDK and `kill`.
"""


def run() -> bool:
    # Imported here, since `python -m` warns if the package has already loaded the module to run.
    from benchmarks.course.measure import measure

    return measure()
