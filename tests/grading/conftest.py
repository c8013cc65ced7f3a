import pytest

from mixlab.grading import confinement


def pytest_runtest_setup(item):
    if item.path.name != "test_submissions.py" and not confinement.available():
        pytest.skip("grading needs Landlock with TCP rules (Linux 6.7)")
