"""Kernel Tuner's description of a kernel, as the arguments of `hone.tune`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hone._argument import Argument
from hone._callables import Tabulator, literal
from hone._errors import InvalidInputError
from hone._source import names_file, read_source
from hone._values import as_list, plain

_API_OF_LANGUAGE = {"OPENCL": "opencl", "CUDA": "cuda", "CUPY": "cuda", "NVCUDA": "cuda", "PYCUDA": "cuda"}
_BLOCK_SIZES = {"block_size_x": 256, "block_size_y": 1, "block_size_z": 1}  # With what each is where it is no parameter.
_VARIANT = "HONE_SOURCE_VARIANT"


def refuse(**given: Any) -> None:
    for name, value in given.items():
        if value:
            raise InvalidInputError(f"{name}: hone does not support it; leave it out")


def _text_of(source: Any) -> str:
    return Path(source).read_text() if isinstance(source, os.PathLike) or names_file(source) else str(source)


def _join_variants(generate: Callable[[Any], str], tabulator: Tabulator) -> tuple[str, str]:
    """One source with all that a generator writes, and the expression that picks a configuration's part of it."""
    texts: dict[str, int] = {}
    choice = tabulator.value(lambda config, /: texts.setdefault(generate(config), len(texts)), "kernel_source")
    return "".join(f"#if {_VARIANT} == {index}\n{text}\n#endif\n" for text, index in texts.items()), choice


def _problem_sizes(problem_size: Any, tabulator: Tabulator) -> list[str]:
    if not callable(problem_size):
        sizes = as_list(plain(problem_size))
        if not 1 <= len(sizes) <= 3:
            raise InvalidInputError(f"problem_size has {len(sizes)} dimensions, but may have one to three")
        return [f"int({size})" if isinstance(size, str) else str(size) for size in [*sizes, 1, 1][:3]]

    def along(axis: int) -> Callable[[Any], Any]:
        return lambda config, /: [*as_list(problem_size(config)), 1, 1][axis]

    return [tabulator.size(along(axis), "problem_size") for axis in range(3)]


def _divisor(given: Any, tabulator: Tabulator, place: str) -> str:
    if callable(given):
        return tabulator.value(given, place)
    if isinstance(given, (list, tuple)):
        return " * ".join(_divisor(each, tabulator, place) for each in given) or "1"
    return f"int({given})"


def _selector(api: str, device: int | str, platform: int) -> str:
    if isinstance(device, str):
        return device
    if platform:
        raise InvalidInputError(
            f'platform: hone numbers the devices of all platforms together; give device="{api}:N" as `hone devices` lists it'
        )
    return f"{api}:{device}" if device else api


def _memory_arguments(smem_args: Any, cmem_args: Any, tabulator: Tabulator) -> list[Argument]:
    symbols = [Argument(array, name=name, binding="symbol", access="read") for name, array in (cmem_args or {}).items()]
    if not smem_args or "size" not in smem_args:
        return symbols
    size = tabulator.size(smem_args["size"], "smem_args")
    return [*symbols, Argument(name="dynamic_shared_memory", type="bytes", access="local", length=size)]


def translate(
    *,
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    parameters: Mapping[str, list[Any]],
    grid_div: Sequence[Any],
    lang: str | None,
    device: int | str,
    platform: int,
    smem_args: Any,
    cmem_args: Any,
    compiler_options: Sequence[str] | None,
    defines: Mapping[str, Any] | None,
    block_size_names: Sequence[str] | None,
) -> dict[str, Any]:
    tabulator = Tabulator(parameters, {})
    if lang and lang.upper() not in _API_OF_LANGUAGE:
        raise InvalidInputError(f"lang: hone cannot run {lang}; it takes CUDA and OpenCL")
    if len(as_list(kernel_source)) != 1:
        raise InvalidInputError("kernel_source: hone takes one source; have it #include the others")
    (source,) = as_list(kernel_source)
    macros: dict[str, Any] = {}
    if callable(source):
        source, macros[_VARIANT] = _join_variants(source, tabulator)
    api = _API_OF_LANGUAGE[lang.upper()] if lang else read_source(_text_of(source), str(device)).api

    names = [*(block_size_names or []), *list(_BLOCK_SIZES)[len(block_size_names or []) :]]
    local = [name if name in parameters else size for name, size in zip(names, _BLOCK_SIZES.values())]
    groups = []
    for axis, size, given, name in zip("xyz", _problem_sizes(problem_size, tabulator), grid_div, names):
        by_default = [name] if name in parameters else []
        divisor = _divisor(by_default if given is None else given, tabulator, f"grid_div_{axis}")
        groups.append(f"ceil({size} / ({divisor}))")

    if defines is None:
        usual = {"kernel_tuner": 1, **dict(zip(names, local)), **{f"grid_size_{a}": size for a, size in zip("xyz", groups)}}
        # Only where the source reads them, since the grid's sizes would make each configuration's binary differ.
        text = _text_of(source)
        macros |= {name: value for name, value in usual.items() if name in text or "#include" in text}
    for name, value in (defines or {}).items():
        macros[name] = tabulator.value(value, f"defines[{name!r}]") if callable(value) else literal(plain(value))
    return {
        "source": source,
        "entry": f"{{{kernel_name}}}" if kernel_name in parameters else kernel_name,
        "device": _selector(api, device, platform),
        "arguments": [*arguments, *_memory_arguments(smem_args, cmem_args, tabulator)],
        "parameters": parameters,
        "local": local,
        "groups": groups,
        "options": list(compiler_options or []),
        "launch": {"defines": {name: value for name, value in macros.items() if name not in parameters}},
    }
