import pytest

from tests.support.labs import Lab
from tests.support.playing import txshell

TRANSACTION = "MULTI ; SET k1 v1 ; SET k2 v2 ; INCR n ; EXEC"


def test_a_transaction_takes_n_plus_2_trips_or_one():
    assert Lab(f":latency 50 ; {TRANSACTION}").status == "A: 5 round trips, 250 ms"
    lab = Lab(f":latency 0.5 ; :pipeline ; {TRANSACTION}")
    assert lab.data == {} and "A: 5 in pipeline" in lab.status
    assert lab.type(":pipeline send").endswith("QUEUED\n1) OK\n2) OK\n3) (integer) 1")
    assert lab.status == "A: 1 round trip, 0.5 ms"


@pytest.mark.parametrize(
    ("batch", "seen"), [("SET k1 v1 ; SET k2 v2 ; INCR n", {0, 1, 2}), (TRANSACTION, {0, 2})]
)
def test_a_rival_cuts_into_a_pipeline_but_not_into_exec(batch, seen):
    lab = Lab(f":pipeline ; {batch}")
    counts = {lab.reply("B> EXISTS k1 k2")}
    while lab.labs.network.pipelines:
        lab.type("A> :pipeline send 1")
        counts.add(lab.reply("B> EXISTS k1 k2"))
    assert counts == seen


def test_a_batch_on_its_way_takes_no_more():
    lab = Lab(":pipeline ; SET a 1 ; SET b 1 ; :pipeline send 1")
    assert "on its way" in lab.refusal("SET c 1")


@pytest.mark.parametrize("ending", [":pipeline cancel", ":disconnect", ":crash process"])
def test_what_has_not_arrived_is_lost(ending):
    lab = Lab(f":pipeline ; SET a 1 ; SET b 1 ; :pipeline send 1 ; {ending}")
    assert lab.reply("GET b") is None


def test_what_follows_quit_is_lost():
    lab = Lab()
    lab.shell.preferences.interactive = False
    lab.type(":pipeline ; SET a 1 ; QUIT ; SET b 1 ; :pipeline send")
    assert lab.reply("MGET a b") == [b"1", None]


def test_run_checks_a_pipeline_s_replies():
    script = "A> :pipeline\nA> INCR n\nA> :pipeline send\n(integer) {}\n"
    assert [txshell("run", "--check", "-", stdin=script.format(n)).returncode for n in (1, 2)] == [
        0,
        1,
    ]


def test_undo_puts_a_command_back_on_its_way():
    lab = Lab(":pipeline ; INCR n ; INCR n ; :pipeline send ; :undo")
    assert lab.type(":pipeline send") == "(integer) 2"
