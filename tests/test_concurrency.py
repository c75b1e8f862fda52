"""Requests that are in flight together: how many there are, and that none is lost."""

import time

from fault_server import failure, passage
from in_process import rewrite
from study import CORPUS, wait_until


def test_concurrency_is_the_setting_and_not_the_cores(paid, server):
    paid.config["repeats"], paid.config["rewriter"]["concurrency"] = 10, 20
    server.then = server.hang
    process = paid.start(CORPUS, cores="1")
    wait_until(lambda: len(server.requests) >= 20)
    assert len(server.requests) == 20
    server.released.set()
    process.communicate()
    assert (process.returncode, len(server.requests)) == (0, 30)


def test_one_requested_file_costs_one_request(paid, server):
    paid.run("results/small/rewrites/garden/poet/2.json")
    assert len(server.requests) == 1


def test_a_request_that_keeps_losing_to_the_others_is_not_fatal(paid, server):
    paid.config["repeats"] = 10
    paid.config["rewriter"] |= {"concurrency": 2, "retries": 30}

    def unfair(request):
        starved = request == server.requests[0] and server.requests.count(request) < 35
        time.sleep(0.02)
        return failure(429, "rate_limit") if starved else passage(request)

    server.then = unfair
    rewrite(paid)
    assert len(paid.replies()) == 30


def test_replies_in_flight_are_stored_when_another_fails(paid, server):
    def slow(request):
        wait_until(lambda: len(server.requests) == 3)
        time.sleep(1)
        return passage(request)

    paid.config["rewriter"]["concurrency"] = 3
    server.script = [slow, slow, failure(429, "insufficient_quota")]
    rewrite(paid, fails=True)
    assert (len(paid.replies()), len(server.requests)) == (2, 3)
