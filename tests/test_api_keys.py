"""Which server is sent a key, or any other header from the environment."""

import re

import pytest

from in_process import ask_once, rewrite
from narrative_layers.config import Rewriter
from narrative_layers.rewrite.client import key_variable
from study import KEY
from test_config import excerpt_task

PRIVATE_HEADERS = "authorization: Bearer private-key\nX-Team: private-team"


def test_the_key_goes_only_where_the_config_says(paid, server):
    paid.environment |= {"OPENAI_ORG_ID": "org-private", "OPENAI_ADMIN_KEY": KEY}
    paid.environment["OPENAI_CUSTOM_HEADERS"] = PRIVATE_HEADERS
    rewrite(paid)
    assert KEY not in "".join(server.headers)

    paid.config["rewriter"] |= {"api_key_env": "OPENAI_API_KEY", "seed": 1}
    rewrite(paid)
    assert f"Bearer {KEY}" in server.headers[-1]
    assert "private" not in "".join(server.headers)

    paid.config["rewriter"] |= {"api_key_env": "UNSET_KEY", "seed": 2}
    assert "Set UNSET_KEY" in rewrite(paid, fails=True)


def test_openai_gets_its_own_headers_but_only_the_configured_key(server, monkeypatch, tmp_path):
    monkeypatch.setattr("narrative_layers.rewrite.client.is_openai", lambda url: url == server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", PRIVATE_HEADERS)
    task = excerpt_task(tmp_path, b"A storm.", base_url=server.url)
    ask_once(task)
    [headers] = server.headers
    assert re.findall("(?i)authorization: (.*)", headers) == [f"Bearer {KEY}"]
    assert "private-team" in headers


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://eu.api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://myapi.openai.com/v1", None),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
        (None, None),
    ],
)
def test_only_openai_gets_the_key_unasked(url, variable):
    assert key_variable(Rewriter(base_url=url)) == variable
