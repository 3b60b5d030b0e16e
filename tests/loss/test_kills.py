import pytest

from tests.loss.kills import kill_at_random


@pytest.mark.parametrize("command", ["relay", "accept"])
def test_random_kills_lose_nothing(tmp_path, command):
    kill_at_random(tmp_path, command, 3)
