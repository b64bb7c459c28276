from types import SimpleNamespace

from txshell.session import clock


def test_a_running_clock_turns_to_the_next_millisecond_with_the_system_s(monkeypatch):
    system = SimpleNamespace(time_ns=lambda: 7_900_000, monotonic_ns=lambda: 0)
    monkeypatch.setattr(clock, "time", system)
    running = clock.Clock(running=True)
    assert running.now() == 7
    system.monotonic_ns = lambda: 200_000
    assert running.now() == 8
