import os

import hone
import pytest


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HONE_CACHE_DIR", str(tmp_path / "cache"))


def require(api):
    if not any(device.api == api for device in hone.devices()):
        (pytest.fail if os.environ.get("CI") and api != "cuda" else pytest.skip)(f"there is no {api} device")
    return api


@pytest.fixture(scope="session")
def opencl():
    return require("opencl")


@pytest.fixture(scope="session")
def vulkan():
    return require("vulkan")


@pytest.fixture(scope="session")
def cuda():
    return require("cuda")
