import pytest

from tests.agents.harness import Agents, require_isolation
from tests.agents.model import MockModel


@pytest.fixture
def model():
    require_isolation()
    with MockModel() as server:
        yield server


@pytest.fixture
def agents(tmp_path_factory, model):
    return Agents(tmp_path_factory.mktemp("agents"), model)
