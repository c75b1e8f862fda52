"""`make pins`: write the files in this folder anew, with the latest releases in pyproject.toml's
ranges. They name no package index, so that they work with any mirror."""

import os
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent
HEADER = "# Written by `make pins`, from pyproject.toml.\n"
# Each build of torch chooses its own GPU libraries. Pins would rule out all builds but one.
CHOSEN_BY_TORCH = ("cuda-", "nvidia-", "triton==")
CONDA = """\
# The environment of `--sdm conda`. It lists the pins itself, so that new pins make a new one.
channels:
  - conda-forge
dependencies:
  - python={python}
  - pip
  - pip:
"""


def resolve(*sources: str) -> list[str]:
    command = [os.environ["UV"], "pip", "compile", "--universal", "--no-header", "--no-annotate"]
    lines = subprocess.check_output([*command, *sources], text=True).splitlines(keepends=True)
    return [line for line in lines if not line.startswith(CHOSEN_BY_TORCH)]


def write(name: str, lines: list[str]) -> None:
    (FOLDER / name).write_text(HEADER + "".join(lines), encoding="utf-8")


def main() -> None:
    needed = resolve("pyproject.toml")
    write("requirements.txt", needed)
    python = Path(".python-version").read_text(encoding="utf-8").strip()
    write("conda.yaml", [CONDA.format(python=python), *(f"      - {pin}" for pin in needed)])
    # OpenVINO lags behind numpy's releases, and is overruled: the benchmarks must time our numpy.
    for group, keeping in (("dev", "--constraints"), ("benchmark", "--overrides")):
        pins = resolve("--group", group, keeping, str(FOLDER / "requirements.txt"))
        write(f"{group}.txt", [pin for pin in pins if pin not in needed])


if __name__ == "__main__":
    main()
