"""Plays a round robin of honest and faulty programs twice: unbroken, and under random signals.

The broken run must end with the results and the records of the unbroken one. Both must have no
false fault, leave nothing behind, and keep memory and descriptors flat. All that is done again
under `confine`, with the other kinds of fault forgiven.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.soak.checks import Miss, check_faults, check_same, dealt
from benchmarks.soak.family import descendants, end_descendants
from benchmarks.soak.field import Field
from benchmarks.soak.gauge import LONG_STRETCH
from benchmarks.soak.strikes import Striker
from benchmarks.soak.subject import Subject
from blackjack.process import orphans


def soak(field: Field, workshop: Path) -> None:
    workshop.mkdir()
    field.write(workshop)
    unbroken, broken = Subject(workshop, "unbroken"), Subject(workshop, "broken")

    print("  unbroken", flush=True)
    began = time.monotonic()
    unbroken.start()
    unbroken.play_until(lambda: unbroken.stored)
    start_up = time.monotonic() - began
    unbroken.check_end([0])
    unbroken.check_gone(unbroken.remains(), "the end")
    judge(unbroken, field)

    print("  broken", flush=True)
    striker = Striker(broken, field.seed, start_up)
    striker.play(unbroken.database.count())
    for strike, times in sorted(striker.landed.items()):
        print(f"    {times:3} × {strike}")
    judge(broken, field)
    check_same(unbroken.results(), broken.results(), "results")
    check_same(unbroken.database.records(), broken.database.records(), "records")
    print("  equal results and records, and nothing left behind", flush=True)


def judge(subject: Subject, field: Field) -> None:
    results = subject.results()
    faults = check_faults(results, field.forgive)
    if dealt(results) < field.matches:
        raise Miss(f"only {dealt(results):,} matches were dealt")
    print(f"    {dealt(results):,} matches dealt, and {faults:,} faults, all of them meant")
    growths = subject.check_flat()
    for growth in growths:
        print(f"    flat: {growth}")
    if not growths:
        print(f"    flatness is not judged, since no process saw {LONG_STRETCH:,} matches")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--matches", type=int, default=10_000, help="to deal, at least")
    parser.add_argument("--only", choices=["open", "confined"])
    options = parser.parse_args()
    seed, matches = options.seed, options.matches
    if sys.platform != "linux" or not shutil.which("cc"):
        parser.error("the soak needs Linux and a C compiler, as `cc`")
    if matches < 100:
        parser.error("--matches must be 100 or more, for every fault to come up")
    if descendants():
        parser.error("the soak ends all of its children, so start it in a process that has none")
    fields = {
        "open": Field(seed, matches, ("exited", "timeout", "no_start"), confine=False),
        "confined": Field(seed, matches, ("malformed", "illegal"), confine=True),
    }
    orphans.adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder, began = Path(tempfile.mkdtemp(prefix="bj-soak-")), time.monotonic()
    for name in [options.only] if options.only else fields:
        print(f"== {name}, with seed {seed}, in {folder / name}", flush=True)
        try:
            soak(fields[name], folder / name)
        except Miss as miss:
            again = f"--seed {seed} --matches {matches} --only {name}"
            print(f'MISSED: {miss}\nThe runs are kept. To repeat: make soak WITH="{again}"')
            return 1
        except KeyboardInterrupt:
            print("Stopped. The runs are kept.")
            return 130
        finally:
            end_descendants()
    shutil.rmtree(folder)
    print(f"The soak passed, with seed {seed}, in {time.monotonic() - began:.0f} s.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
