"""The C++ library, in Python's built-in types. python/core has the source."""

from typing import Any

class Problem:
    @staticmethod
    def load(name: str, shape: dict[str, Any], /) -> Problem:
        """A built-in problem, or a TOML or T1 file, with these changes to its shape."""

    @staticmethod
    def parse(path: str, files: dict[str, bytes], /) -> Problem:
        """A TOML file. It and the files that it names are looked for in `files` first."""

    @property
    def name(self) -> str: ...
    @property
    def shape(self) -> dict[str, Any]: ...
    @property
    def arguments(self) -> list[dict[str, Any]]: ...

def outline(
    file: str, files: dict[str, bytes], options: list[str], api: str, entry: str, macros: dict[str, Any], /
) -> tuple[str, list[dict[str, Any]]]:
    """The name of a kernel and the arguments that it declares, read without a device."""

def source_endings() -> dict[str, list[str]]:
    """By the name of their API."""

def evaluate(text: str, origin: str, variables: dict[str, Any], /) -> Any: ...

class Monitor:
    def interrupt(self) -> None: ...
    def read(self) -> tuple[int, float, str]:
        """The trials so far, the fraction that is done, and the best time."""

def tune(
    problem: Problem, device: str, settings: dict[str, Any], inputs: dict[str, bytes], monitor: Monitor, /
) -> dict[str, Any]:
    """Searches in worker processes, without the GIL."""

class Search:
    def __init__(
        self, parameters: dict[str, Any], constraints: list[str], shape: dict[str, Any], settings: dict[str, Any], /
    ) -> None: ...
    def resume(self, journal: str, name: str, /) -> list[dict[str, Any]]: ...
    def ask(self, count: int, /) -> list[dict[str, Any]]: ...
    def tell(self, config: dict[str, Any], cost: float | None) -> dict[str, Any]: ...
    @property
    def size(self) -> int | None: ...
    @property
    def converged(self) -> bool: ...

def devices() -> list[dict[str, Any]]: ...
def describe_tensor(tensor: Any, /) -> tuple[int, int, bool]:
    """A DLPack tensor's address, its bytes, and whether it is C-contiguous."""

class Device:
    @staticmethod
    def open(selector: str, problem: Problem | None) -> Device:
        """With a problem, a device that it has a source for."""

    @staticmethod
    def adopt_opencl(context: int, queue: int, /) -> Device: ...
    @property
    def info(self) -> dict[str, Any]: ...
    def upload(self, host_bytes: Any, /) -> Buffer: ...

class Buffer:
    @property
    def place(self) -> tuple[int, int]:
        """Its handle, and its offset there."""

    def download(self, host_bytes: Any, /) -> None: ...

class Dispatcher:
    def __init__(
        self, problem: Problem, device: Device, shape: list[str], arguments: list[str], policy: str, settings: dict[str, Any], /
    ) -> None: ...
    def launch(self, stream: int, shape: list[int], arguments: list[bytes | tuple[int, int, int]], /) -> None:
        """An argument is a scalar's bytes, or a buffer's handle, offset and size. On stream 0, the call waits."""

    def prepare(self, shape: list[int], /) -> dict[str, Any]: ...
    def take_log(self) -> list[str]: ...
