import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from chat_server import ChatServer, error, naming

from askless import Study


def by_income(call):
    return naming("bad" if float(call.row["income"]) < 800 else "good")


@pytest.fixture
def server():
    with ChatServer(by_income) as server:
        yield server


@pytest.fixture
def words(study, server):
    return ["consult", study, "--llm", "tiny", "--endpoint", server.url]


@pytest.fixture
def launch(words):
    processes = []

    def launch(*options):
        command = [sys.executable, "-m", "askless", *words, *options]
        # A test run in the background would pass on that Ctrl-C is ignored.
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        signal.signal(signal.SIGINT, previous)
        return processes[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()


def wait_for_calls(server, count):
    deadline = time.monotonic() + 120
    while len(server.calls) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def rows_left(study):
    with Study.open(study) as opened:
        return opened.consult(lambda rows: [None] * len(rows), 1000, source="tiny").calls


def test_it_announces_sends_and_counts(askless, words, server):
    result = askless(*words, "--budget", 12, "--json")
    assert result.stderr.splitlines() == [
        f"Up to 12 rows will go to 'tiny' at {server.url}, with the classes and the columns 'income', 'region', "
        "'years', 'opened'.",
        "Asked 'tiny' about 12 rows: 12 hints saved. That took 360 tokens of prompts and 60 of replies.",
    ]
    assert json.loads(result.stdout)["hints"] == len(server.calls) == 12
    assert askless.labels() == {}


def test_a_dry_run_shows_the_first_call_and_makes_none(askless, words, server):
    shown = askless(*words, "--dry-run").stderr
    assert server.calls == []
    assert "Up to 120 rows would go to 'tiny'" in shown
    askless(*words, "--concurrency", 1)
    assert all(message["content"] in shown for message in server.calls[0].body["messages"])


def test_a_failure_is_one_message_and_status_2(launch, server):
    server.respond = lambda call: error(404, "model 'tiny' not found \x1b[2J")
    process = launch()
    _, message = process.communicate()[1].splitlines()
    assert process.returncode == 2
    assert message.startswith(f"Error: {server.url} answered with status 404")
    assert "\x1b" not in message


def test_an_audit_under_way_is_not_ended_unasked(askless, study, taught, words, server):
    askless("audit", study, "-n", 5)
    assert "--end-audit" in askless.refuses(*words)
    assert server.calls == []
    askless(*words, "--budget", 1, "--end-audit")
    assert len(server.calls) == 1


def test_answers_survive_a_kill(study, launch, server):
    server.respond = lambda call: by_income(call) if call.number < 6 else server.hang()
    process = launch()
    wait_for_calls(server, 10)
    process.kill()
    process.wait()
    assert rows_left(study) == 120 - 6


def test_ctrl_c_keeps_the_answers_under_way_and_a_second_one_leaves_a_call_that_hangs(study, launch, server):
    stopping = threading.Event()

    def respond(call):
        if call.number == 5:
            return server.hang()
        if call.number > 1:
            stopping.wait()
        return by_income(call)

    server.respond = respond
    process = launch()
    wait_for_calls(server, 6)
    process.send_signal(signal.SIGINT)
    assert any(line.startswith("Stopping.") for line in process.stderr)
    stopping.set()
    with Study.open(study) as opened:
        while opened.status().hints[0].rows < 5 and process.poll() is None:
            time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=8)[1]
    assert len(server.calls) == 6
    assert rows_left(study) == 120 - 5


def test_a_second_process_waits_and_then_sends_other_rows(launch, server):
    is_waiting = threading.Event()
    server.respond = lambda call: (is_waiting.wait(), by_income(call))[1]
    first = launch("--budget", "10")
    wait_for_calls(server, 1)
    second = launch("--budget", "10")
    assert "Another consult is running" in second.stderr.readline()
    is_waiting.set()
    assert first.wait() == second.wait() == 0
    assert len(set(map(json.dumps, server.rows))) == len(server.calls) == 20
