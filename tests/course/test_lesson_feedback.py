"""What a learner is told in our own lessons."""

from tests.support.lessons import learning


def test_a_lock_needs_nx_in_any_case_and_place():
    talk = learning("lock-with-a-lease")
    said = talk("SET lock:job token-a EX 2")
    assert "Done." not in said
    assert said.count(":retry") == 1
    assert "Done." in talk(":retry", "set lock:job token-a px 2000 nx")


def test_the_nil_that_a_rival_causes_is_not_held_against_the_learner():
    talk = learning("flash-sale")
    talk(":skip", ":skip", ":skip")
    said = talk("WATCH seats", "GET seats", "MULTI", "DECR seats", "SADD guests you", "EXEC")
    assert "ABORTED" in said
    assert "Not yet" not in said
