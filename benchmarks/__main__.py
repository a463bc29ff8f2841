"""Run the benchmarks named on the command line, or all of them."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import benchmarks
from benchmarks.measuring import Figure, yardstick_seconds


def line_for(figure: Figure) -> str:
    def amount(value: float | None) -> str:
        return "" if value is None else f"{value:,.{2 if value < 100 else 0}f} {figure.unit}"

    verdict = "" if figure.target is None else "met" if figure.is_met else "MISSED"
    columns = (amount(value).rjust(13) for value in (figure.value, figure.target, figure.baseline))
    return f"{figure.name:<62}{''.join(columns)}  {verdict}"


def main(names: list[str]) -> None:
    print(f"Yardstick: {yardstick_seconds() * 1000:.0f} ms. Times of peers and targets are scaled.")
    print(f"{'':<62}{'measured':>13}{'target':>13}{'peer':>13}")
    found = (each.name for each in iter_modules(benchmarks.__path__) if each.name != "__main__")
    for name, *parts in (each.split(":") for each in names or found):
        if run := getattr(import_module(f"benchmarks.{name}"), "run", None):
            print(f"\n{name}")
            for figure in run(*parts):
                print(line_for(figure), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
