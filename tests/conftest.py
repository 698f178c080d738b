"""Settings and fixtures for all tests."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from effort import PROFILE

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    max_examples=60,
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(PROFILE)


@pytest.fixture(scope="session")
def jax():
    return pytest.importorskip("jax")


@pytest.fixture(scope="session")
def cc():
    from oracle import program

    return program("cc")


@pytest.fixture(scope="session")
def native(cc):
    """Compiles a module, or its text, to machine code."""
    from stratagem.backends import compile_module
    from stratagem.ir import parse

    from oracle import tool

    tool("mlir-runner")

    def compile_(module, **options):
        module = parse(module, "in.mlir") if isinstance(module, str) else module
        return compile_module(module, backend="native", **options)

    return compile_


def pytest_collection_modifyitems(items):
    """Run the tests that import JAX last, since a process that has its threads must not fork."""
    items.sort(key=lambda item: "jax" in item.fixturenames)


def pytest_collection_finish():
    gc.freeze()  # or each full collection visits all that the tests have imported
