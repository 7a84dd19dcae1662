"""Running pieces on threads, and what becomes of BLAS's limit."""

import os
import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pls_core.core.errors import warn
from pls_core.linalg import memory, threads

PATIENCE = 20  # seconds; only a failing test waits so long


def blas_limit():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


@pytest.fixture(autouse=True)
def three_cores():
    def set_limit(limit):  # on a thread that ends, so that any other may change it afterwards
        setter = threading.Thread(target=threadpool_limits, args=(limit, "blas"))
        setter.start()
        setter.join()

    limit, n_threads = blas_limit(), threading.active_count()
    set_limit(3)
    yield
    after = blas_limit(), threads.available(), threading.active_count()
    set_limit(limit)
    assert after == (3, 3, n_threads)


def test_as_many_pieces_run_at_once_as_blas_had_threads_and_it_keeps_one():
    together = threading.Barrier(3, timeout=PATIENCE)

    def piece(number):
        together.wait()
        return number, threading.get_ident(), blas_limit(), memory.batch_budget()

    numbers, idents, limits, budgets = zip(*threads.run(piece, iter(range(12))))
    assert numbers == tuple(range(12)) and len(set(idents)) == 3
    assert set(limits) == {1} and set(budgets) == {memory.BATCH_CELLS / 3}


def test_one_blas_thread_one_item_or_a_limit_of_one_starts_none():
    def piece(_):
        return threading.get_ident(), blas_limit()

    here = threading.get_ident()
    assert threads.run(piece, [0]) == [(here, 3)]
    assert threads.run(piece, range(2), max_threads=1) == [(here, 3)] * 2
    with threadpool_limits(1, "blas"):
        assert threads.run(piece, range(2)) == [(here, 1)] * 2


def test_a_job_inside_a_piece_stays_on_its_thread():
    def outer(_):
        return {threading.get_ident(), *threads.run(lambda _: threading.get_ident(), range(4))}

    assert [len(idents) for idents in threads.run(outer, range(3))] == [1, 1, 1]


def test_items_are_drawn_on_the_callers_thread_and_not_far_ahead():
    drawn = []

    def items():
        for number in range(50):
            drawn.append(threading.get_ident())
            yield number

    assert max(threads.run(lambda number: len(drawn) - number, items())) <= 7
    assert set(drawn) == {threading.get_ident()}


def test_the_error_is_that_of_the_first_item_to_fail():
    later_failed = threading.Event()

    def piece(number):
        if number == 1:
            assert later_failed.wait(PATIENCE)
        if number == 2:
            later_failed.set()
        if number:
            raise ValueError(f"item {number}")

    with pytest.raises(ValueError, match="item 1"):
        threads.run(piece, range(20))


@pytest.mark.skipif(os.name != "posix", reason="sends itself SIGINT")
def test_ctrl_c_stops_the_running_pieces():
    script = f"""
import os, signal, time
from threadpoolctl import threadpool_info, threadpool_limits
from pls_core.linalg import memory, threads

def piece(number):
    if number == 1:
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)
    for _ in memory.batch_slices({100 * PATIENCE}, 1, budget=1):
        time.sleep(0.01)
    print("finished")

signal.signal(signal.SIGINT, signal.default_int_handler)
threadpool_limits(2)
try:
    threads.run(piece, range(4))
except KeyboardInterrupt:
    print(threadpool_info()[0]["num_threads"], threads.available())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2 2\n"


@pytest.mark.parametrize("last_to_end", [0, 1])
def test_two_of_the_users_threads_may_overlap(last_to_end):
    started, released = ([threading.Event() for _ in range(2)] for _ in range(2))
    results = {}

    def job(user):
        def piece(number):
            started[user].set()
            return released[user].wait(PATIENCE) and number

        results[user] = threads.run(piece, range(4))

    users = [threading.Thread(target=job, args=[user]) for user in range(2)]
    for user in range(2):
        users[user].start()
        assert started[user].wait(PATIENCE) and blas_limit() == 1
    for user in (1 - last_to_end, last_to_end):
        released[user].set()
        users[user].join()
    assert results == {0: [0, 1, 2, 3], 1: [0, 1, 2, 3]}


def test_pieces_keep_numpys_error_state():
    with np.errstate(divide="ignore"):
        assert threads.run(lambda x: 1 / x, np.zeros(4)) == [np.inf] * 4


def test_warnings_come_in_order_and_point_at_the_users_line():
    def piece(number):
        time.sleep(0.01 * (3 - number))
        warn(UserWarning(str(number)))

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        threads.run(piece, range(3))
    assert [(str(one.message), one.filename) for one in caught] == [(n, __file__) for n in "012"]


@pytest.mark.parametrize(
    "hide",
    [
        "sys.modules['threadpoolctl'] = None",
        "import threadpoolctl; threadpoolctl._ALL_CONTROLLERS.clear()",
    ],
    ids=["not installed", "finds no BLAS"],
)
def test_without_control_of_blas_the_pieces_run_in_turn(hide):
    script = f"""
import sys, threading
{hide}
from pls_core.linalg import threads
print(threads.available(), threads.run(lambda _: threading.active_count(), range(3)))
"""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert output == "1 [1, 1, 1]\n"
