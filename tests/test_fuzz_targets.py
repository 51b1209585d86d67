"""Fuzzing is no part of the default run, so this keeps its targets working."""

from random import Random

import pytest

from tests.fuzz.mutating import mutated
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_for_its_seeds_and_a_few_mutations(name):
    (check, seeds), random = TARGETS[name], Random(0)
    inputs = [each for seed in seeds() for each in (seed, mutated(seed, random), mutated(seed, random))]

    assert inputs
    for data in inputs:
        check(data)
