from pathlib import Path

import pytest

from tests.fuzz.seeds import seeds_for
from tests.fuzz.targets import TARGETS

FINDINGS = Path(__file__).with_name("findings")


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_and_all_that_the_fuzzer_has_found_are_handled(name):
    inputs = [*seeds_for(name), *(path.read_bytes() for path in FINDINGS.glob(f"{name}-*"))]
    assert inputs
    for data in inputs:
        TARGETS[name](data)
