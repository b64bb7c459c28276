"""A lock's safeguards are asked for even when nobody is in the way."""

from tests.support.lessons import learning


def test_a_lock_needs_nx_in_any_case_and_place():
    talk = learning("lock-with-a-lease")
    said = talk("SET lock:job token-a EX 2")
    assert "Done." not in said
    assert said.count(":retry") == 1
    assert "Done." in talk(":retry", "set lock:job token-a px 2000 nx")
