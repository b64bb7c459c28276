"""redis-benchmark with 10 clients, over loopback."""

import csv
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tests.bench.rows import medians, row
from tests.support.playing import TXSHELL
from tests.support.real_redis import free_port, real_redis, redis_program
from tests.support.serving import until

FAKEREDIS = "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()"


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(*command):
    port = free_port()
    words = [word.format(port=port) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: accepts(port))
            yield port
        finally:
            server.kill()


def rate(port, test, requests, depth):
    options = f"-h 127.0.0.1 -p {port} -c 10 -n {requests} -P {depth} -t {test} --csv".split()
    ran = subprocess.run(
        [redis_program("redis-benchmark"), *options],
        capture_output=True,
        text=True,
        check=True,
        timeout=300,
    )
    return float(list(csv.reader(ran.stdout.splitlines()))[-1][1])


def measure():
    with ExitStack() as stack:
        real = free_port()
        stack.enter_context(real_redis("--port", str(real)))
        ours = stack.enter_context(running(*TXSHELL, "serve", "--port", "{port}", "--quiet"))
        fake = stack.enter_context(running(sys.executable, "-c", FAKEREDIS))
        sizes = (ours, 30_000), (fake, 3_000), (real, 100_000)
        for depth, manner in (1, ""), (16, ", 16 to a pipeline"):
            for test in "set", "get":
                runs = (lambda p=p, n=n, t=test, d=depth: rate(p, t, n, d) for p, n in sizes)
                mine, theirs, redis = medians(3, *runs)
                beside = f"fakeredis {theirs:,.0f}/s; Redis {redis:,.0f}/s"
                ratio = mine / theirs
                work = f"`serve`: {test.upper()}{manner}"
                yield row(work, f"{mine:,.0f}/s", beside, ratio, "≥ 5", ratio >= 5)
