"""The server of `waitline view`: its answers, and its refusals."""

import http.client
import json
import random
import re
import socket
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from browsing import copy_waits, viewing
from harness import BUILD, SANITIZED, WAITLINE, Analysis, build, measure, run, start, wait_until
from simulated import random_program, simulate, write_run
from test_metrics import write_flush
from test_reference import copy_of


def ask(address, path="", method="GET", headers={}, body=None):
    """A path without a slash before it follows the token."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=20)
    connection.request(method, path if path[:1] == "/" else parts.path + path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def answer(address, path):
    status, text = ask(address, path)
    assert status == 200, text
    return json.loads(text)


def page_data(address):
    return json.loads(re.search(r'id="data">(.*?)</script>', ask(address)[1])[1])


def sums_of(profile):
    return {
        metric["name"]: sum(series[1] for series in metric["series"])
        for metric in profile["metrics"]
    }


def assert_windows_agree(address, seed, count):
    whole = page_data(address)
    kept = [each["name"] for each in whole["calls"]["profile"]["metrics"] if each["hasWindows"]]
    assert len(kept) > 2
    dice = random.Random(seed)
    for _ in range(count):
        edges = sorted(dice.sample(range(whole["timeline"]["scenes"][0]["until"] * 9 // 10), 2))
        rank = dice.randrange(whole["ranks"])
        part = Analysis("e", "--from", f"{edges[0] / 1e9:.9f}", "--to", f"{edges[1] / 1e9:.9f}")
        sums = sums_of(answer(address, f"profile?from={edges[0]}&until={edges[1]}&ranks={rank}"))
        for name in kept:
            expected = part.sum(name, rank=rank)
            expected -= part.sum(name, "(outside functions)", rank=rank) * (name == "time")
            assert sums.get(name, 0) == pytest.approx(expected, rel=1e-4, abs=1e-7), (name, edges)


@pytest.mark.parametrize("seed", range(3))
def test_the_profile_of_a_window_is_that_of_analyze(seed):
    write_run(simulate(random_program(seed)))
    with viewing() as address:
        assert_windows_agree(address, seed, 4)


@pytest.mark.parametrize("name", ["waits", "hybrid"])
def test_so_it_is_for_a_reference(name):
    copy_of(name).rename("e")
    with viewing() as address:
        assert_windows_agree(address, 1, 4)


def test_waiting_for_a_flush_is_the_tool_s():
    write_flush()
    with viewing() as address:
        sums = sums_of(answer(address, "profile?from=1"))
        assert (sums["flush_wait"], sums["late_sender"]) == (0.065, 0.01)


def colours_of(row):
    """Nanoseconds by colour, and the row's end."""
    sums = Counter()
    segments = row["segments"]
    for length, code in zip(segments[::3], segments[2::3]):
        sums.update(
            {code % 8: length, 3: length * (code // 8 % 2)}
            if code >= 0
            else {
                colour: length * ((-1 - code) // 101**colour % 101) / 100 for colour in range(7)
            }
        )
    return sums, row["start"] + sum(segments[::3])


@pytest.mark.parametrize("memory", ["1GB", "64kB"])
def test_scenes_add_up_at_any_zoom(memory):
    run(BUILD / "tests/generate", "e", 2, 600_000, 1)
    with viewing("--memory", memory) as address:
        dice = random.Random(2)
        for length in (10**5, 10**7, 10**9, 4 * 10**9):
            first = dice.randrange(10**6, 10**8)
            scene = answer(address, f"scene?from={first}&until={first + length}&pixels=300")
            assert bool(scene["resolution"]) == (scene["arrows"] is None) == (length >= 10**9)
            if scene["arrows"]:
                assert 0 <= len(scene["arrows"]) / 4 - 4 * length / 10**5 <= 4
            for rank, row in enumerate(scene["rows"]):
                colours, end = colours_of(row)
                assert row["start"] <= first < first + length <= end
                assert not scene["resolution"] or len(row["segments"]) <= 3 * 2 * 302
                query = f"profile?from={row['start']}&until={end}&ranks={rank}"
                sums = sums_of(answer(address, query))
                waiting = sums.get("late_sender", 0) + sums.get("wait_nxn", 0)
                assert sums["time"] == pytest.approx((end - row["start"]) / 1e9)
                assert [colours[2] / 1e9, colours[3] / 1e9] == pytest.approx(
                    [waiting, sums.get("critical_path", 0)],
                    abs=0.005 * sums["time"] if scene["resolution"] else 1e-10,
                )


def test_bad_requests_are_refused():
    copy_waits()
    with viewing() as address:
        token = urlsplit(address).path
        wrong = token[:-2] + ("1/" if token[-2] == "0" else "0/")
        for status, *request in [
            (403, "/"),
            (403, wrong),
            (403, token[:-1]),
            (403, "/scene"),
            (403, "", "GET", {"Host": "example.org"}),
            (403, "", "GET", {"Host": "localhost.example.org:80"}),
            (405, "", "POST", {}, "x" * 100),
            (405, "scene", "DELETE"),
            (404, "../traces.otf2"),
            (404, "traces.otf2"),
            (404, "%2e%2e/%2e%2e/e/traces.def"),
            (404, "source?node=100000"),
            (400, "source?node=app.c"),
            (400, "scene?from=5&until=5"),
            (400, "scene?from=-1"),
            (400, "scene?until=99999999999999999999"),
            (400, "scene?pixels=0"),
            (400, "scene?pixels=1000000"),
            (400, "scene?ranks=3-1"),
            (400, "profile?ranks=" + "1," * 600),
        ]:
            refused, text = ask(address, *request)
            assert refused == status and len(text) < 100 and token[1:-1] not in text, request
        assert ask(address, "", "GET", {"Host": "LOCALHOST:9"})[0] == 200
        assert answer(address, "scene?ranks=99")["rows"] == []
        assert answer(address, "profile?ranks=99")["metrics"] == []
        assert answer(address, "scene?from=4000000000000000000")["rows"][0]["segments"] == []


def test_it_listens_on_the_loopback_address_with_a_token_of_its_own():
    copy_waits()
    with viewing() as first, viewing("--no-source") as second:
        port = urlsplit(first).port
        assert re.fullmatch("/[0-9a-f]{32}/", urlsplit(first).path)
        assert ask(second, urlsplit(first).path)[0] == ask(second, "source?node=1")[0] == 403
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listeners = [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]
        assert listeners == [f"0100007F:{port:04X}"]
        refusal = run(SANITIZED, "view", "--port", port, "e", status=1)
        assert "Address already in use" in refusal.stderr and refusal.stdout == ""
        with socket.create_connection(("127.0.0.1", port)) as silent:
            silent.sendall(b"GET /")
            assert ask(first)[0] == 200
    assert "--port takes" in run(SANITIZED, "view", "--port", 70000, "e", status=2).stderr
    assert run(SANITIZED, "view", "missing", status=1).stdout == ""


def test_it_prints_the_tunnel_and_tells_its_progress():
    run(BUILD / "tests/generate", "e", 2, 2_000_000, 1)
    viewer = start(SANITIZED, "view", "e")
    try:
        printed = "".join(viewer.stdout.readline() for _ in range(4))
        address = re.search(r"http://\S+", printed)[0]
        port = urlsplit(address).port
        assert re.search(
            rf"ssh -N -L {port}:127.0.0.1:{port} \S+@{socket.gethostname()}\n", printed
        )
        wait_until(lambda: re.search(r"Reading events: \d+%", ask(address)[1]))
        assert (ask(address, "scene")[0], ask(address, "/")[0]) == (503, 403)
    finally:
        viewer.kill()
        viewer.communicate()


def test_a_profile_has_no_scenes():
    measure(build("turns.c"), "steady", ranks=2, mode="profile")
    with viewing(program=WAITLINE) as address:
        assert page_data(address)["timeline"] is None
        assert ask(address, "scene")[0] == ask(address, "profile?from=1")[0] == 404
