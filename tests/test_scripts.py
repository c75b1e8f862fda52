"""Lengths and overlap mean the same in every script."""

import re

import pytest

from narrative_layers.corpus.overlap import copied_share, words
from test_cleaning import FERRY, GIVEN, SCRIPTS
from test_config import excerpt_task


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She didn\u2019t—no, well-nigh NEVER.", "she didn't no well nigh never"),
        ("नाव भोर से पहले किनारे से निकली", "नाव भोर से पहले किनारे से निकली"),
        ("2024年的iPhone很好。", "2024 年 的 iphone 很 好"),
        ("フェリーは港にとまった。", "フェリー は 港 にとまっ た"),
        ("ก่อนรุ่งสาง", "ก่อน รุ่ง สาง"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize("script", SCRIPTS)
def test_one_story_is_about_as_long_in_each_script(script):
    assert 0.5 < len(words(SCRIPTS[script]["excerpt"])) / len(words(FERRY)) < 1.5


def test_a_chinese_near_copy_counts_as_copied():
    cases = {case["id"]: case for case in GIVEN}
    near, free = (
        copied_share(cases[n]["excerpt"], cases[n]["reply"]) for n in ("zh-near-copy", "zh-good")
    )
    assert free < 0.1 < 0.5 < near


def test_a_chinese_excerpt_gets_room_for_its_retelling(tmp_path):
    task = excerpt_task(tmp_path, (SCRIPTS["chinese"]["excerpt"] * 7).encode())
    assert re.search(r"(\d+) words", task.request(0)["messages"][-1]["content"])[1] == "530"
    assert task.max_tokens > 1.5 * len(task.excerpt)
