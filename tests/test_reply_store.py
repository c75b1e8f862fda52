"""The store of replies when it is shared, slow, damaged or out of reach."""

import json
import time

import pytest

from fault_server import passage
from in_process import rewrite
from narrative_layers.rewrite.store import ReplyStore
from study import CORPUS, wait_for_line


def test_two_studies_share_the_store_at_once_and_pay_once(paid, server):
    paid.config["store"] = str(paid.folder / "store")
    other = paid.copy_to(paid.folder.with_name("other"))
    server.script = [server.hang]
    processes = [study.start(CORPUS) for study in (paid, other)]
    for process in processes:
        wait_for_line(process, "requests are needed")
    server.released.set()
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert len(paid.replies()) == len(server.requests) == 6
    assert paid.corpus() == other.corpus()


def test_a_stalled_disk_makes_no_reply_be_paid_for_twice(paid, server, monkeypatch):
    put, stalls = ReplyStore.put, [2]

    def stalling_put(store, reply):
        time.sleep(stalls.pop() if stalls else 0)
        put(store, reply)

    def late(request):
        time.sleep(0.3)
        return passage(request)

    monkeypatch.setattr(ReplyStore, "put", stalling_put)
    paid.config["rewriter"] |= {"timeout": 1.5, "concurrency": 4}
    server.script = [passage, late, late]
    rewrite(paid)
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "damage", [lambda text: text[:100], lambda text: json.dumps(json.loads(text) | {"raw": "Edit"})]
)
def test_a_damaged_reply_is_named(paid, damage):
    rewrite(paid)
    entry = next(paid.folder.glob("store/replies/*/*.json"))
    entry.write_text(damage(entry.read_text()))
    assert f"{entry.name} is damaged" in rewrite(paid, fails=True)


def test_a_reply_that_cannot_be_stored_stops_the_requests(paid, server):
    def block_the_store(request):
        (paid.folder / "store/replies").rmdir()
        (paid.folder / "store/replies").write_text("not a folder")
        return passage(request)

    server.script = [block_the_store]
    with pytest.raises(NotADirectoryError):
        rewrite(paid)
    assert len(server.requests) == 1
