"""A small study in a folder of its own, run by the real Snakemake."""

import copy
import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from narrative_layers.embed.encoders import resolve_encoders
from warm_start import run_forked

ROOT = Path(__file__).parents[1]
SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))
UV = str(Path(sys.executable).with_name("uv"))
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-test-0123456789abcdef"
CORPUS = "results/small/corpus.jsonl"
EXCERPTS = {
    "storm": "The old sailor watched the storm break over the harbour and worried about his boat.",
    "garden": "A girl found a brass key in the garden and hid it from her curious brother.",
    "market": "Two farmers argued all morning at the market about the price of a grey horse.",
}
STYLES = {"pirate": "a pirate", "poet": "a poet", "judge": "a judge"}
PROMPT = "$text\n\nDescribe how they feel in one short sentence, in the words of $style. $voice"


def narrative(name, **extra):
    return {"name": name, "file": f"{name}.txt", **extra}


def author(name, **extra):
    return {"name": name, "style": STYLES[name], **extra}


@dataclass
class Run:
    status: int
    output: str
    folder: Path

    def __post_init__(self):
        # A dry run prints Snakemake's table of jobs. A real run has it in its log.
        log = re.search(r"Full log: (.*)", self.output)
        self._log = (self.folder / log[1]).read_text() if log else self.output

    @property
    def jobs(self):
        """Jobs by rule, from Snakemake's own table."""
        table = self._log.partition("Job stats:")[2].partition("\ntotal")[0]
        return {r: int(n) for r, n in re.findall(r"^(\w+) +(\d+)$", table, re.M) if r != "all"}

    @property
    def forward_passes(self):
        return sum(map(int, re.findall(r"(\d+) forward passes", self.output)))


class Study:
    def __init__(self, folder, config):
        self.folder, self.config = folder, config
        self.snakefile, self.launcher = ROOT / "Snakefile", []
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each job compiles our code anew
        folder.mkdir(exist_ok=True)

    @classmethod
    def of_excerpts(cls, folder, encoder, **rewriter):
        """2 narratives x 2 authors x 2 repeats: six rewrites and two originals."""
        rewriter = {"model": CHAT_MODEL, "prompt": "prompt.txt", "attempts": 40} | rewriter
        # The small model strays, and its greedy server would repeat a rejected reply.
        rewriter |= {"min_overlap": 0.02, "length_range": [0.33, 5]}
        config = {
            "study": "small",
            "narratives": [narrative("storm", author="pirate"), narrative("garden")],
            "authors": [author("pirate"), author("poet")],
            "repeats": 2,
            "rewriter": {"max_tokens": 60, "system_prompt": "system.txt"} | rewriter,
            "encoders": [str(encoder)],
            "figures": {"dpi": 50},
        }
        study = cls(folder, config)
        for name, text in (EXCERPTS | {"prompt": PROMPT, "system": "Be brief."}).items():
            (folder / f"{name}.txt").write_text(text)
        return study

    @classmethod
    def of_table(cls, folder, encoder, rows, *labels, **config):
        base = {"study": "small", "corpus": "texts.csv", "figures": {"dpi": 50}}
        study = cls(folder, base | {"encoders": [str(encoder)]} | config)
        with (folder / "texts.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("narrative", "author", "text", *labels), *rows])
        return study

    def copy_to(self, folder, *, without=()):
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(*without))
        twin = Study(folder, copy.deepcopy(self.config))
        if (folder / "Snakefile").exists():
            twin.snakefile = folder / "Snakefile"
        return twin

    def take_own_code(self):
        """Run from a copy of the workflow, which a test may then edit."""
        for name in ("workflow", "profiles", "envs", "config", "resources/prompts"):
            shutil.copytree(ROOT / name, self.folder / name)
        self.snakefile = Path(shutil.copy(ROOT / "Snakefile", self.folder))

    def pin_encoders(self):
        """Describe the encoders from this process, which spares the run an import of torch."""
        with chdir(self.folder):
            resolve_encoders(self.config["encoders"], [], Path("store/encoders"))
        return self

    def _command(self, arguments, cores):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        command = [SNAKEMAKE, *arguments, "-s", self.snakefile, "--configfile", "study.yaml"]
        return self.launcher + command + (["--cores", cores] if cores else [])

    def start(self, *arguments, cores="4", stderr=subprocess.STDOUT):
        return subprocess.Popen(
            self._command(arguments, cores),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, timeout=600, cores="4", cold=False):
        """A `cold` run starts a Python of its own, as a user's does. The others are forked, so
        their libraries have read the environment and the working folder of the tests."""
        cold = cold or "--profile" in arguments  # a submission starts Snakemakes of its own
        if cold or self.launcher or self.environment.get("PYTHONPATH") != os.getenv("PYTHONPATH"):
            process = self.start(*arguments, cores=cores)
            try:
                output, status = process.communicate(timeout=timeout)[0], process.returncode
            finally:
                process.kill()
        else:
            command = self._command(arguments, cores)
            status, output = run_forked(command, self.folder, self.environment, timeout)
        assert (status != 0) == fails, output
        assert "Traceback" not in output, output
        return Run(status, output, self.folder)

    def make_corpus(self, **options):
        return self.run(f"results/{self.config['study']}/corpus.jsonl", **options)

    @property
    def results(self):
        return self.folder / "results" / self.config["study"]

    def corpus(self):
        return [json.loads(x) for x in (self.results / "corpus.jsonl").read_bytes().splitlines()]

    def table(self, name):
        with (self.results / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def replies(self):
        """Every reply received, by file. A request adds one, usable or not."""
        files = (self.folder / self.config.get("store", "store")).glob("replies/*/*.json")
        return {path.name: json.loads(path.read_bytes()) for path in files}


def assert_same_table(left, right, tolerance=1e-4):
    def parsed(rows):
        number = re.compile(r"-?[\d.]+(e[-+]\d+)?")
        return [{k: float(v) if number.fullmatch(v) else v for k, v in r.items()} for r in rows]

    assert parsed(left) == [pytest.approx(row, abs=tolerance) for row in parsed(right)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def wait_for_line(process, text, seconds=120):
    """Reading blocks, so a timer ends a run that never prints the text."""
    timer = threading.Timer(seconds, os.killpg, (process.pid, signal.SIGKILL))
    timer.start()
    try:
        assert any(text in line for line in process.stdout), f"the run never printed {text!r}"
    finally:
        timer.cancel()
