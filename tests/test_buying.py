"""A look before buying, and nothing bought twice."""

import re
import shutil

import pytest
import yaml
from snakemake.cli import parse_config

from fault_server import FaultServer, completion, passage, prompt, retelling
from in_process import rewrite
from narrative_layers.engine.spelling import validate_as_written
from narrative_layers.files import digest
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.evidence import ALPHA
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.plan import describe_plan, warn_of_small_design
from narrative_layers.rewrite.store import Reply, ReplyStore, parse_reply
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import EXCERPTS, ROOT
from test_cleaning import FERRY, STORY
from test_config import DEFAULT, excerpt_task

FORMAT_1 = ROOT / "tests/cases/format-1"


def test_a_preview_is_printed_and_reused_even_if_one_style_fails(paid, server):
    server.then = lambda r: completion("", "length") if "a poet" in prompt(r) else passage(r)
    output = paid.run("preview", fails=True).output
    [good] = [request for request in server.requests if "a pirate" in prompt(request)]
    assert output.index(EXCERPTS["garden"]) < output.index(retelling(good))
    assert "storm/poet: cut off (5x)" in output
    assert "Raise rewriter.max_tokens" in output

    server.then, paid.config["rewriter"]["max_tokens"] = passage, 500
    server.requests.clear()
    rewrite(paid)
    assert [request["max_tokens"] for request in server.requests] == [500] * 5
    assert retelling(good) in [row["text"] for row in paid.corpus()]


def test_a_store_in_format_1_survives_a_new_address_and_a_higher_limit(paid, server):
    shutil.copytree(FORMAT_1, paid.folder, dirs_exist_ok=True)
    paid.config |= yaml.safe_load((FORMAT_1 / "study.yaml").read_bytes())
    for line in (FORMAT_1 / "replies.jsonl").read_bytes().splitlines():
        reply = parse_reply(line, "the fixture")
        assert reply.serialise().encode() == line
        path = paid.folder / f"store/replies/{digest(reply.request)[:2]}"
        path.mkdir(parents=True, exist_ok=True)
        (path / f"{digest(reply.request)}.json").write_bytes(line)
    rewriter = paid.config["rewriter"]
    rewriter |= {"server_name": rewriter["base_url"], "base_url": server.url, "max_tokens": 800}
    rewrite(paid)
    assert server.requests == []
    assert read_corpus(paid.results / "corpus.jsonl") == read_corpus(FORMAT_1 / "corpus.jsonl")


def test_a_server_that_is_named_later_keeps_its_replies_when_it_moves(paid):
    rewrite(paid)
    before = paid.corpus()
    paid.config["rewriter"]["server_name"] = "ours"
    assert "requests are needed" not in rewrite(paid)
    with FaultServer() as moved:
        paid.config["rewriter"]["base_url"] = moved.url
        rewrite(paid)
    assert (moved.requests, paid.corpus()) == ([], before)


def tasks_of(narratives, authors, **changes):
    config = DEFAULT | {"repeats": 1} | changes
    config |= {"narratives": config["narratives"][:narratives]}
    return list(plan_tasks(validate(config | {"authors": config["authors"][:authors]})).values())


@pytest.mark.parametrize(
    ("narratives", "authors", "least_p"),
    [(2, 3, ["1/6"]), (5, 2, ["1/16"]), (3, 3, []), (6, 2, []), (2, 4, []), (10, 10, [])],
)
def test_designs_that_are_too_small(narratives, authors, least_p):
    warning = warn_of_small_design(tasks_of(narratives, authors), "author", ALPHA)
    assert re.findall(r"1/\d+", warning) == least_p


@pytest.mark.parametrize(
    ("name", "change", "warned"),
    [("gpt4", {}, False), ("openai", {}, False), ("openai", {"parameters": {}}, True)],
)
def test_the_plan_says_when_it_leaves_out_reasoning(name, change, warned):
    rewriter = yaml.safe_load((ROOT / f"config/{name}.yaml").read_bytes())["rewriter"] | change
    tasks = [task for task in tasks_of(2, 2, rewriter=rewriter) if not task.original]
    assert ("reasoning tokens" in describe_plan(tasks)) == warned


def test_the_blocks_in_the_docs_are_valid():
    page = (ROOT / "docs/rewriting.md").read_text(encoding="utf-8")
    blocks = yaml.safe_load_all(re.search(r"(?s)```yaml(.*?)```", page)[1])
    assert len({validate(DEFAULT | block).rewriter.base_url for block in blocks}) == 7


def test_what_makes_a_request_another_one():
    def request(**rewriter):
        return tasks_of(1, 2, rewriter=rewriter)[1].request(0)

    limits = {"max_tokens": None, "max_completion_tokens": 900, "seed": None}
    assert request(parameters=limits) == request(max_tokens=900) == request()
    assert request(parameters={"temperature": "0.5"}) == request(temperature=0.5) != request()
    assert request(parameters={"reasoning_effort": "none"}) != request()


def test_a_parameter_keeps_its_type_in_a_file_and_on_the_command_line():
    in_file = DEFAULT | {"rewriter": {"parameters": {"user": "12345"}}}
    assert validate_as_written(in_file, [], []).rewriter.parameters == {"user": "12345"}
    arguments = ["rewriter={parameters: {user: '12345', top_k: 5, seed: null}}"]
    given = validate_as_written(DEFAULT | parse_config(arguments), [], arguments)
    assert given.rewriter.parameters == {"user": "12345", "top_k": 5, "seed": None}


@pytest.mark.parametrize(("hours", "usable"), [("one two six", True), ("one one one", False)])
def test_an_embellished_ending_passes_once_two_others_were_doubted(tmp_path, hours, usable):
    task, store = excerpt_task(tmp_path, FERRY.encode()), ReplyStore(tmp_path, [])
    for attempt, hour in enumerate(hours.split()):
        raw = f"{STORY}\n\nAt {hour} Marta still stood leaning there, thinking of her brother."
        store.put(Reply(task.request(attempt), raw, raw, "stop", "model", 1, 1, "", sent={}))
    assert look_up(task, store).text == (raw if usable else None)
