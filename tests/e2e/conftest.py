import pytest
from fake_project import FakeProject


@pytest.fixture
def project(hlorules):
    """With one case, `a`."""
    project = FakeProject(hlorules)
    project.case()
    return project
