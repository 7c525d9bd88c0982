"""`python -m benchmarks [NAME...]` runs each module here that has a `run()`, or those named."""

import importlib
import pkgutil
import sys

import benchmarks


def main() -> int:
    modules = {
        found.name: importlib.import_module(f"benchmarks.{found.name}")
        for found in pkgutil.iter_modules(benchmarks.__path__)
        if found.name != "__main__"
    }
    known = {name: module for name, module in modules.items() if hasattr(module, "run")}
    names = sys.argv[1:] or list(known)
    if unknown := [name for name in names if name not in known]:
        print(f"No benchmark {unknown[0]}. There are: {', '.join(known)}", file=sys.stderr)
        return 2
    missed = []
    for name in names:
        print(f"\n== {name}: {known[name].__doc__.splitlines()[0]}", flush=True)
        if not known[name].run():
            missed.append(name)
    print(f"\nMissed their targets: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
