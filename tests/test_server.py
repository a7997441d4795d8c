"""A real server: who is let in, what each visitor may use, and what survives."""

import gzip
import http.client
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from browsing import eventually
from serving import PATIENCE, Client, Server, with_data_in
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lifeloom.ui import wire
from lifeloom.ui.web.terms import MESSAGES_A_SECOND
from lifeloom.ui.web.universes import FULL, TAKEN_OVER, Universe


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return with_data_in(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def local(home):
    with Server("glider", "--no-browser", env=home) as server:
        yield server


@pytest.fixture(scope="module")
def hosted(home):
    options = "--name", "life.test", "--visitors", "3", "--memory", "160M"
    with Server("serve", "block", *options, env=home) as server:
        yield server


def get(server, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.read()
    connection.close()
    return response


def draw_a_cell(client, population):
    client.send("press", x=20, y=20)
    client.send("release")
    client.until(population=population)


def test_it_listens_on_loopback_with_a_policy(local):
    listening = [
        c.laddr.ip for c in psutil.Process(local.process.pid).net_connections() if not c.raddr
    ]
    assert listening == ["127.0.0.1"]
    policy = get(local).headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert policy.endswith("frame-ancestors 'none'")
    assert get(local, "/embed").headers["content-security-policy"].endswith("frame-ancestors *")


def test_other_names_and_other_files_are_refused(local):
    assert get(local, Host=f"localhost:{local.port}").status == 200
    assert get(local, Host=f"rebound.test:{local.port}").status == 403
    assert get(local, "/static/app.js").status == 200
    for path in "/static/../server.py", "/static/..%2fserver.py", "/static/nothing.js":
        assert get(local, path).status == 404


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:1", "null", ""])
def test_another_sites_page_cannot_open_a_socket(local, origin):
    with pytest.raises(InvalidStatus, match="403"):
        Client(local, additional_headers={"Origin": origin})


def test_behind_a_proxy(hosted):
    assert get(hosted, Host="life.test").status == 200
    forwarded = {"Origin": "https://class.test", "X-Forwarded-Host": "class.test"}
    for headers in {"Origin": "https://life.test"}, forwarded:
        with Client(hosted, additional_headers=headers) as client:
            client.until(population="4")


@pytest.mark.parametrize(
    "message",
    [b"", b"\xff\xff\xff\xff", b"\2\0\0\0[]", b"\2\0\0\0{}", "text", b"\0\0\1\0" + b"[" * 65536],
)
def test_a_bad_message_gets_an_error_and_changes_nothing(hosted, message):
    with Client(hosted) as client:
        client.until(population="4")
        client.socket.send(message)
        assert client.expect("error")[0]["text"]
        client.send("go_to", generation="1e9")
        client.until(population="4", generation="1,000,000,000")


def test_a_page_that_does_not_answer_is_sent_no_backlog(local):
    with Client(local) as client:
        client.send("set_speed", speed=6)
        while client.frames < 2:
            client.receive(answers=False)
        with pytest.raises(TimeoutError):
            client.receive(0.5, answers=False)
        client.send("go_to", generation="1e6")
        client.send("shown")
        client.until(generation="1,000,000")
        assert client.frames <= 5


def test_visitors_have_their_own_universes_up_to_a_limit(hosted):
    with Client(hosted) as first, Client(hosted) as second, Client(hosted) as third:
        first.send("pause")
        draw_a_cell(first, "5")
        for client in second, third:
            client.until(population="4")
        with pytest.raises(ConnectionClosed) as refusal, Client(hosted) as fourth:
            fourth.receive()
        assert refusal.value.rcvd.code == FULL


def test_a_message_past_the_limit_closes_only_its_own_socket(hosted):
    with Client(hosted, query="universe=large") as client:
        client.send("pause")
        draw_a_cell(client, "5")
        with pytest.raises(ConnectionClosed):  # noqa: PT012 (it may close while we send)
            client.socket.send(wire.encode({"do": "open"}, bytes(9 << 20)))
            client.expect("error")
    with Client(hosted, query="universe=large") as client:
        client.until(population="5")


def test_pieces_past_the_limit_or_with_a_gap_open_nothing(hosted):
    with Client(hosted, query="universe=large") as client:
        client.send("pause")
        client.send("open", b"3o!" + b" " * (9 << 20))
        assert "past the limit of 8 MB" in client.expect("error")[0]["text"]
        for start, data in (0, b"2o"), (4, b"o!"):
            client.send("open", data, piece=[start, 6], name="gap")
        client.send("open", b"o", piece="x")
        assert "could not be read" in client.expect("error")[0]["text"]
        client.send("open", b"7o" + b" " * (3 << 20) + b"$4o!")
        client.send("reset")
        client.until(population="11")


def test_pieces_that_add_up_but_do_not_join_are_dropped():
    joiner, pieces = wire.Joiner(6), [(0, b"ab"), (4, b"ef"), (4, b"ef")]
    assert [joiner.add([start, 6], data) for start, data in pieces] == [None] * 3
    assert [joiner.add([start, 4], b"ab") for start in (0, 2)] == [None, b"abab"]


def test_a_flood_of_messages_is_made_to_wait(hosted):
    with Client(hosted, query="universe=large") as client:
        client.send("pause")
        began = time.monotonic()
        for _ in range(3 * MESSAGES_A_SECOND):  # of which two seconds' worth may come at once
            client.send("shown")
        client.send("no such command")
        while client.receive(answers=False)[0]["kind"] != "error":
            pass
        assert time.monotonic() - began > 0.9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_visitor_cannot_take_more_than_their_memory(hosted):
    with Client(hosted) as greedy, Client(hosted) as other:
        greedy.until(population="4")
        greedy.send("open", gzip.compress(bytes(10 << 20)) * 50)
        assert "memory" in greedy.expect("error")[0]["text"]
        for client in greedy, other:
            client.send("pause")
            draw_a_cell(client, "5")


def test_a_visitor_is_held_to_their_share_even_in_a_film():
    process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    universe = Universe.__new__(Universe)
    universe._process, universe._is_suspended = psutil.Process(process.pid), False
    universe._cpu_credit = universe._cpu_spent = 0.0
    with process:
        try:
            eventually(lambda: (universe.meter(0, 0.1), universe._process.status())[1], "stopped")
            universe.meter(1000, 0.1)
            eventually(universe._process.status, "running")
        finally:
            process.kill()


def test_a_stuck_visitor_holds_up_nobody(hosted):
    with Client(hosted) as stuck:
        stuck.until(population="4")
        worker = max(
            psutil.Process(hosted.process.pid).children(True),
            key=lambda p: (p.create_time(), p.pid),
        )
        worker.suspend()
        try:
            stuck.send("open", bytes(4 << 20))
            with Client(hosted) as other:
                other.send("pause")
                draw_a_cell(other, "5")
        finally:
            worker.resume()


def test_a_second_page_takes_a_universe_over(local):
    with Client(local, query="universe=twin&embedded") as first:
        first.send("pause")
        draw_a_cell(first, "6")
        with Client(local, query="universe=twin&embedded") as second:
            second.until(population="6", can_undo=True)
        with pytest.raises(ConnectionClosed) as closing:
            first.expect("nothing")
        assert closing.value.rcvd.code == TAKEN_OVER


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, 9])
def test_a_drawing_outlasts_its_server_and_is_its_owners_alone(home, ending):
    with Server("serve", "block", env=home) as server:
        cookie = {"Cookie": get(server).headers["set-cookie"].partition(";")[0]}
        with Client(server, additional_headers=cookie) as client:
            client.send("pause")
            draw_a_cell(client, "5")
            family = psutil.Process(server.process.pid).children(recursive=True)
            server.process.send_signal(ending)
            deadline = time.monotonic() + PATIENCE
            while any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family):
                assert time.monotonic() < deadline, "a worker has outlived the server"
                time.sleep(0.05)
    with Server("serve", port=None, env=home | {"PORT": "0"}) as server:
        assert server.port != 8323
        with Client(server, additional_headers=cookie) as owner, Client(server) as stranger:
            owner.until(population="5", running=False)
            stranger.until(name="The loom", running=True)


def test_a_page_that_never_reads_does_not_keep_the_server_from_ending(home):
    with Server("serve", env=home) as server, Client(server, (1920, 1080), max_queue=1) as client:
        client.send("set_board", edges="wrap", width=1200, height=700)
        client.send("fill")
        client.until(can_undo=True)
        for _ in range(150):
            client.send("shown")
            client.send("pan", across=1, down=0)
            time.sleep(0.01)
        server.process.terminate()
        server.process.wait(15)


def test_a_port_in_use(home):
    with (
        Server("serve", port=None, env=home) as first,
        Server("serve", port=None, env=home) as second,
    ):
        assert 8323 <= first.port < second.port
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "lifeloom", "--port", str(taken.getsockname()[1])]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, "cannot listen on" in done.stderr) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell")
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_view_in_a_script_opens_a_browser(home, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import lifeloom\nlifeloom.view('acorn')\nprint('on')"
    )
    with subprocess.Popen(
        [sys.executable, script],
        stdout=subprocess.PIPE,
        text=True,
        env=home | {"BROWSER": "echo %s"},
    ) as process:
        process.stdout.readline()
        address = process.stdout.readline()
        try:
            with Client(
                type("Address", (), {"port": int(address.split(":")[2].strip("/\n"))})
            ) as client:
                client.until(name="acorn")
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE)[0] == "on\n"
