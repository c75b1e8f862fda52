import pytest

from narrative_layers.rewrite.cleaning import clean, find_fault

ORIGINAL = "There was no possibility of taking a walk that day, for the rain was heavy."
PASSAGE = "Rain hammered the glass.\n\nNobody was leaving the house. Not today."


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "Dan Brown-style retelling: {}",
        "**Dan Brown-style retelling:**\n\n{}",
        "Dan Brown: {}",
        "Sure! Here is the passage in the style of Dan Brown:\n\n{}",
        "Certainly! Here's my rewrite.\n\n---\n\n{}\n\n---\n\nI hope this helps!",
        "Okay, so here's how Dan Brown would've spun it:\n\n{}",
        "# The Storm\n{}\n\n(Note: I kept the events.)",
        "<think>Short sentences.</think>\n```\n{}\n```",
        '"{}"',
        "Passage:\n\n{} (110 words)",
        "{}\n\nThis retelling keeps the pace.\n- short lines\n- suspense",
        "{} (Note: I kept the events and imitated the style.)",
        "{}\n\nLet me know if you'd like any changes.",
    ],
)
def test_chatter_is_stripped(wrapping):
    assert clean(wrapping.format(PASSAGE), "Dan Brown") == PASSAGE


@pytest.mark.parametrize(
    "story",
    [
        "Here is the stick, Watson:\nwhat do you make of it?",
        "Certainly, the day was cold, and we stayed in.",
        "3:12 a.m. The vault stood open before her.",
        '"Go," she said. He would not. "Stay," he said, "and wait."',
        "Dear Anne,\n\nI hope this letter finds you well.\n\nLet me know if the rain stops.",
        "Dear Bessie,\n\nI hope you are well and enjoying the autumn.\n\nI hope you like it.\n\n"
        "We stayed in all day, as it rained and rained, and I was glad of it.",
        "NOTICE OF CANCELLED WALK\n\nNote: the parties shall remain indoors (see below)",
        "I cannot help but tremble, and I cannot say how the idea came.",
        "I'm sorry, but I can't go out in such weather, said Jane.",
    ],
)
def test_stories_that_resemble_chatter_are_kept(story):
    assert clean(story, "Dan Brown") == story
    assert find_fault(story, "stop", ORIGINAL, "Dan Brown") is None


@pytest.mark.parametrize(
    ("text", "finish", "style", "fault"),
    [
        ("I'm sorry, but I can't assist with that request.", "stop", "Dan Brown", "a refusal"),
        ("I cannot write in the style of a living author.", "stop", "Dan Brown", "a refusal"),
        (PASSAGE, "content_filter", "Dan Brown", "a refusal"),
        (PASSAGE, "length", "Dan Brown", "cut off"),
        ("", "stop", "Dan Brown", "empty"),
        (ORIGINAL.upper() + " Alas!", "stop", "Dan Brown", "a copy of the original"),
        (f"{PASSAGE} So wrote Miss Bronte.", "stop", "Charlotte Brontë", "names the author"),
        (f"{PASSAGE} A Dickensian day.", "stop", "Charles Dickens", "names the author"),
        (f"{PASSAGE} Saki smiled.", "stop", "Saki (H. H. Munro)", "names the author"),
        (f"{PASSAGE} The passage ends here.", "stop", "Dan Brown", "comments on the task"),
        (f"{PASSAGE} Very short, breathless lines.", "stop", "Dan Brown", "comments on the task"),
        (f"{PASSAGE} The passage of time slowed.", "stop", "Dan Brown", None),
        (f"{PASSAGE} The brown dog slept.", "stop", "Dan Brown", None),
        (f"{PASSAGE} A Poem lay there.", "stop", "Edgar Allan Poe", None),
    ],
)
def test_faults(text, finish, style, fault):
    assert find_fault(text, finish, ORIGINAL, style, "Use very short, breathless lines.") == fault


@pytest.mark.parametrize(
    "refusal",
    [
        "I'm sorry, but I can't provide that.",
        "I'm sorry, but I can't continue this text. Would you like a summary?",
        "Sorry, I can't write in the exact voice of a living author, but I can summarise.",
        "I can't mimic that author's exact style, but this is similar:\n" + PASSAGE * 9,
    ],
)
def test_refusals_of_a_whole_excerpt(refusal):
    assert find_fault(clean(refusal, "Poe"), "stop", f"{ORIGINAL} " * 7, "Poe") == "a refusal"


def test_a_name_in_the_original_may_stay():
    assert find_fault(f"{PASSAGE} Brown knew.", "stop", "Mr Brown stayed in.", "Dan Brown") is None
