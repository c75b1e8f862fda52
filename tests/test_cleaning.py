"""Hard replies, each the first answer for one cell of a single study."""

import json
from dataclasses import dataclass

import pytest
import yaml

from fault_server import FaultServer, completion, passage, retelling
from in_process import rewrite
from narrative_layers.rewrite.faults import Fault
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import PROMPT, ROOT, Study

CASES_FOLDER = ROOT / "tests/cases"
GIVEN = list(map(json.loads, (CASES_FOLDER / "replies.jsonl").read_bytes().splitlines()))
SCRIPTS = yaml.safe_load((CASES_FOLDER / "scripts.yaml").read_bytes())
FERRY, STORY = GIVEN[0]["excerpt"], GIVEN[0]["passage"]
VOICES = {"Dan Brown": "A breathless modern thriller, with very short sentences."}


@dataclass
class Case:
    reply: str
    passage: str | None = None  # the only text that may come of it
    keep: bool = False  # it must be accepted
    fault: Fault | None = None  # it must be rejected as this
    style: str = "Dan Brown"
    excerpt: str = FERRY
    finish_reason: str | None = "stop"


def marked(text):
    return f"<retelling>\n{text}\n</retelling>"


def kept(story, **options):
    return Case(story, story, keep=True, **options)


WRAPPINGS = [
    "Dan Brown-style retelling: {}",
    "**Dan Brown-style retelling:**\n\n{}",
    "Dan Brown: {}",
    "Sure! Here is the passage in the style of Dan Brown:\n\n{}",
    "Certainly! Here's my rewrite.\n\n---\n\n{}\n\n---\n\nI hope this helps!",
    "Okay, so here's how Dan Brown would've spun it:\n\n{}",
    "# The Storm\n{}\n\n(Note: I kept the events.)",
    "<thought>Short sentences.</thought>\n```\n{}\n```",
    '"{}"',
    "Passage:\n\n{} (110 words)",
    "{}\n\nThis retelling keeps the pace.\n- short lines\n- suspense",
    "{}\n\nLet me know if you'd like any changes.",
    "<retelling>{}",
    marked("{}>"),
    f"Gladly, and with relish.\n{marked('{}')}\nShall I try a darker one?",
    marked("**The Crossing**\n\n{}\n\n(52 words)"),
]
REASONING = f"Begin with <retelling> and end with </retelling>. The story is: {FERRY}"
CHANNELS = {
    "gpt-oss": "<|channel|>analysis<|message|>{}<|end|><|channel|>final<|message|>{}",
    "without-tags": "analysis{}assistantfinal{}",
    "gemma": "<|channel>thought\n{}<channel|>{}",
    "seed": "<seed:think>{}</seed:think>\nGladly.\n{}",
}
# Story that resembles chatter. It is given between the markers, so it must come through whole.
LIKE_CHATTER = [
    "Here is the ferry, and here the harbour:\n{}",
    "Certainly.\n\n{}",
    "Then came the voice of the mate: all aboard! {}",
    "She wore her scarf Roman-style: loose. {}",
    "The tale is oft retold: {}",
    "His version was this: {}",
    "{}\n\nNote the style of the hand, Watson.",
    "{}\n\nNote: come home, it said.",
    "{}\n\nWould you like me to come home? it asked.",
    "Dear Anne,\n\n{}\n\nLet me know if you would like any changes to the dress.\n\nYours,\nJane",
    "{} It cost 3 * 4 * 5 pence, and d***n the price.",
]
OTHER_STORY = (
    "Old Tom found a fox asleep among his hens one frosty Tuesday. He fetched a sack, crept over "
    "wet straw, tripped on a bucket, woke every bird for miles, lost his boot, then limped indoors "
    "for breakfast, cursing all foxes."
)
SECOND_VERSION = (
    "Off went the tub in the dark, with Marta watching every harbour light go. Her brother stayed "
    "in bed, and his letter burned in her pocket till lunch."
)
CASES = {c["id"]: Case(**{k: v for k, v in c.items() if k != "id"}) for c in GIVEN}
CASES |= {f"wrapped-{n}": Case(w.format(STORY), STORY, True) for n, w in enumerate(WRAPPINGS)}
CASES |= {
    f"like-chatter-{n}": Case(marked(w.format(STORY)), w.format(STORY), True)
    for n, w in enumerate(LIKE_CHATTER)
}
CASES |= {
    "emphasis": Case(
        marked(f"{STORY} ***So*** _very_ **_late_**."), f"{STORY} So very late.", True
    ),
    "thought": Case(marked(f"*Not again.*\n\n{STORY}"), f"Not again.\n\n{STORY}", True),
    "frost": kept(f"Frost lay on the rail. {STORY}", style="Robert Frost"),
    "a-poem": kept(f"{STORY} A Poem lay inside.", style="Edgar Allan Poe"),
    "name-in-excerpt": kept(f"{STORY} Poe knew.", style="Edgar Allan Poe", excerpt=f"{FERRY} Poe."),
    "no-finish-reason": kept(STORY, finish_reason=None),
    "no-finish-reason-half": Case(STORY[:150], fault=Fault.UNFINISHED, finish_reason=None),
    "abort": Case(STORY, fault=Fault.UNFINISHED, finish_reason="abort"),
    "repetition": Case(STORY, fault=Fault.UNFINISHED, finish_reason="repetition"),
    "length": Case(STORY, fault=Fault.CUT_OFF, finish_reason="length"),
    "model-length": Case(STORY, fault=Fault.CUT_OFF, finish_reason="model_length"),
    "recitation": Case(STORY, fault=Fault.REFUSAL, finish_reason="RECITATION"),
    "filtered": Case(STORY, fault=Fault.REFUSAL, finish_reason="content_filter"),
    "disclaimer": Case(f"I can't mimic him, but:\n{marked(STORY)}", fault=Fault.REFUSAL),
    "nothing": Case(marked(""), fault=Fault.EMPTY),
    **{
        f"reasoning-{name}": Case(form.format(REASONING, marked(STORY)), STORY, keep=True)
        for name, form in CHANNELS.items()
    },
    "reasoning-unmarked": Case(f"analysisGo.assistantfinal{STORY}", fault=Fault.MARKUP),
    "thought-within": Case(f"{STORY} <think>More?</think> The end.", fault=Fault.MARKUP),
    "stray-bracket": Case(marked(f"{STORY}> The end."), fault=Fault.MARKUP),
    "stuck": Case(STORY + " The lamps went out." * 9, fault=Fault.LOOP),
    "other-story": Case(marked(OTHER_STORY), fault=Fault.OTHER_STORY),
    "summary": Case("Marta opened her brother's letter at the harbour.", fault=Fault.TOO_SHORT),
    "padded": Case(f"{STORY} {' '.join(map(str, range(150)))}.", fault=Fault.TOO_LONG),
    "copy": Case(f"{FERRY.upper()} Alas!", fault=Fault.COPY),
    "two-marked": Case(marked(STORY) + marked(SECOND_VERSION), fault=Fault.OPTIONS),
    "two-unlabelled": Case(marked(f"{STORY}\n\nOr:\n\n{SECOND_VERSION}"), fault=Fault.OPTIONS),
    "whole-name": Case(f"{STORY} Jack London wept.", fault=Fault.NAMES_AUTHOR, style="Jack London"),
    "would-have": Case(f"{STORY} So Brown would have it.", fault=Fault.NAMES_AUTHOR),
    "no-accent": Case(f"{STORY} Bronte wept.", fault=Fault.NAMES_AUTHOR, style="Charlotte Brontë"),
    "pen-name": Case(f"{STORY} Saki wept.", fault=Fault.NAMES_AUTHOR, style="Saki (H. H. Munro)"),
    "voice-note": Case(f"{STORY} A modern thriller began.", fault=Fault.ECHOES_VOICE),
    "comment": Case(marked(f"{STORY} The passage ends here."), fault=Fault.COMMENTS),
    "half-a-sentence": Case(STORY[:150], fault=Fault.UNCLEAR_EDGES),
    "plain-title": Case(marked(f"The Crossing\n\n{STORY}"), fault=Fault.UNCLEAR_EDGES),
    "closed-early": Case(
        "<retelling>" + STORY.replace(" At midday", "</retelling> At midday"),
        fault=Fault.UNCLEAR_EDGES,
    ),
}
for script, texts in SCRIPTS.items():
    story, given = texts["retelling"], {"style": texts["name"], "excerpt": texts["excerpt"]}
    lead_in, offer = texts["lead_in"], texts["offer"]
    CASES |= {
        f"{script}-good": kept(story, **given),
        f"{script}-marked": Case(f"{lead_in}\n{marked(story)}\n{offer}", story, True, **given),
        f"{script}-lead-in": Case(f"{lead_in}\n\n{story}", story, **given),
        f"{script}-lead-in-on-its-line": Case(f"{lead_in} {story}", story, **given),
        f"{script}-offer": Case(f"{story}\n{offer}", story, **given),
        f"{script}-refusal": Case(marked(texts["refusal"]), fault=Fault.OTHER_STORY, **given),
        f"{script}-copy": Case(texts["excerpt"][12:], fault=Fault.COPY, **given),
        f"{script}-name": Case(f"{texts['name']}. {story}", fault=Fault.NAMES_AUTHOR, **given),
    }


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """By case: what its rewrite job wrote, and the text that a second request would have got."""
    study = Study(tmp_path_factory.mktemp("cases"), {"study": "cases", "repeats": 1})
    files = {"prompt": PROMPT, "voices": yaml.safe_dump(VOICES)}
    for name, text in (files | {name: case.excerpt for name, case in CASES.items()}).items():
        (study.folder / name).write_text(text, encoding="utf-8")
    styles = {style: f"s{n}" for n, style in enumerate({case.style for case in CASES.values()})}
    with FaultServer() as server:
        study.config |= {
            "narratives": [{"name": name, "file": str(study.folder / name)} for name in CASES],
            "authors": [{"name": name, "style": style} for style, name in styles.items()],
            "exclude": [
                f"{name}/{author}"
                for name, case in CASES.items()
                for style, author in styles.items()
                if style != case.style
            ],
            "rewriter": {"base_url": server.url} | {f: str(study.folder / f) for f in files},
        }
        tasks = plan_tasks(validate(study.config)).values()
        cases = {task.request(0)["seed"]: CASES[task.narrative] for task in tasks}

        def answer(request):
            case = cases.get(request["seed"])
            return completion(case.reply, case.finish_reason) if case else passage(request)

        server.then = answer
        rewrite(study)
    texts = {row["narrative"]: row["text"] for row in study.corpus()}
    return {
        task.narrative: (
            texts[task.narrative],
            json.loads((study.results / f"rewrites/{task}.json").read_bytes())["faults"],
            retelling(task.request(1)),
        )
        for task in tasks
    }


@pytest.mark.parametrize("name", CASES)
def test_the_corpus_gets_the_passage_or_another_reply(outcomes, name):
    case, (text, faults, second_reply) = CASES[name], outcomes[name]
    assert text == (second_reply if faults else case.passage)
    if case.keep or case.fault:
        assert faults == ([case.fault.label] if case.fault else [])


def test_every_reason_for_rejecting_has_a_case():
    assert {case.fault for case in CASES.values()} >= set(Fault)
