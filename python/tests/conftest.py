"""Fixtures for every folder of tests."""

import pytest
from extension_module import build, load


@pytest.fixture(scope="session")
def extension_file():
    return build()


@pytest.fixture(scope="session")
def test_ops(extension_file):
    return load(extension_file)
