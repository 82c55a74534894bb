import os
import signal
import threading
import time

import hone
import numpy as np
import pytest

from kernels import AXPY, COUNT, SAXPY, arrays, axpy, right_answer


def statuses(result):
    return {trial.config["FAULT"]: trial.status for trial in result.trials}


def test_a_problem_file_is_tuned_once(vulkan):
    seen = []

    def reference(count, a, x, y):
        seen.append((count, len(x)))
        return y + a * x

    keys = {"shape": {"n": 4096}, "device": vulkan, "max_trials": 3, "reference": reference}
    first, again = hone.tune(SAXPY, **keys), hone.tune(str(SAXPY), **keys)
    assert (first.measured, again.measured, first.stop_reason) == (3, 0, "max_trials")
    assert first.best.config == again.best.config
    assert first.best.time_ms > 0
    assert first.default.config == {"GROUP": 64, "ITEMS": 1}
    assert first.stored and first.device.api == "vulkan"
    assert {(shape["n"], shape["n"]) for shape in first.verified_shapes} < set(seen)


def test_wrong_kernels_lose_and_the_arrays_stay_as_they_were(opencl, tmp_path, capsys):
    keys = axpy(parameters={"GROUP": [32], "FAULT": [1, 2, 3, 0]}, reference=right_answer)
    result = hone.tune(**keys, progress=True)
    assert statuses(result) == {0: "ok", 1: "wrong_output", 2: "wrong_output", 3: "compile_failed"}
    assert result.best.config == {"GROUP": 32, "FAULT": 0}
    assert "y[999]" in result.trials[0].reason
    np.testing.assert_array_equal(keys["arguments"][2:], arrays())
    assert " trials, " in capsys.readouterr().err

    frame = result.to_dataframe()
    assert frame.dropna()[["FAULT", "status"]].values.tolist() == [[0, "ok"]]
    assert len(frame) == 4
    assert "winner" in repr(result)
    assert result.report(tmp_path / "page.html") == (tmp_path / "page.html").read_text()
    assert "wrong_output" in result._repr_html_().partition("srcdoc=")[2]


def test_a_crash_costs_one_trial(opencl):
    if hone.Device(opencl).info.kind != "cpu":
        pytest.skip("a GPU may ignore the stray write")
    source = AXPY.replace("  if (i <", "  if (FAULT == 4) y[(size_t)count << 34] = 1;\n  if (i <")
    assert statuses(hone.tune(**axpy(source=source, parameters={"GROUP": [32], "FAULT": [4, 0]}))) == {4: "crashed", 0: "ok"}


def test_functions_give_constraints_and_sizes(opencl):
    result = hone.tune(
        **axpy(
            parameters={"GROUP": [32, 48, 64], "FAULT": [0, 1]},
            constraints=[lambda GROUP: GROUP & (GROUP - 1) == 0, lambda p: not p["FAULT"]],
            local=lambda GROUP: GROUP,
            groups=lambda p: -(-COUNT // p["GROUP"]),
            reference=right_answer,
        )
    )
    assert sorted((trial.config["GROUP"], trial.status) for trial in result.trials) == [(32, "ok"), (64, "ok")]


def test_a_shader_takes_plain_numbers_and_any_dlpack_array(vulkan):
    class Tensor:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    x, y = (array.reshape(10, 100) for array in arrays())
    result = hone.tune(
        source=SAXPY.with_suffix(".comp").read_text(),
        arguments=[Tensor(x), Tensor(y), COUNT, 2],
        parameters={"GROUP": [64], "ITEMS": [1, 2]},
        local="GROUP",
        groups=f"ceil_div({COUNT}, GROUP * ITEMS)",
        reference=lambda x, y, count, a: {"Y": y + a * x[:, :100]},
    )
    assert [trial.status for trial in result.trials] == ["ok", "ok"]


def test_structured_arrays_are_records(opencl):
    bodies = np.zeros(64, np.dtype([("kind", "u1"), ("place", "f4", 2)], align=True))
    bodies["kind"], bodies["place"] = np.arange(64) % 3, arrays(64).T

    def reference(bodies):
        bodies["place"][:, 1] += bodies["kind"]

    result = hone.tune(
        source="""typedef struct { uchar kind; float place[2]; } Body;
        kernel void lift(global Body* bodies) { bodies[get_global_id(0)].place[AXIS] += bodies[get_global_id(0)].kind; }""",
        arguments=[bodies],
        parameters={"AXIS": [0, 1]},
        local=64,
        groups=1,
        reference=reference,
    )
    assert {trial.config["AXIS"]: trial.status for trial in result.trials} == {0: "wrong_output", 1: "ok"}
    expected = bodies.copy()
    reference(expected)
    result.kernel()(bodies)
    np.testing.assert_array_equal(bodies, expected)


def test_no_winner_is_an_exception_with_the_trials(opencl):
    with pytest.raises(hone.NoWinnerError, match="(?s)no configuration worked.*compile_failed") as raised:
        hone.tune(**axpy(parameters={"GROUP": [32], "FAULT": [3]}))
    assert statuses(raised.value.result) == {3: "compile_failed"}


def test_the_references_own_exception_is_the_cause(opencl):
    with pytest.raises(hone.InvalidInputError, match="reference: KeyError") as raised:
        hone.tune(**axpy(reference=lambda *_: {}["missing"]))
    assert isinstance(raised.value.__cause__, KeyError)


def test_ctrl_c_from_another_thread_ends_the_search_and_its_workers(vulkan, tmp_path):
    def interrupt_after_a_trial():
        while not done.is_set():
            if any("time_ms" in journal.read_text() for journal in tmp_path.rglob("*.jsonl")):
                return os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.01)

    keys = axpy(source=SAXPY.with_suffix(".comp"), parameters={"GROUP": [64], "ITEMS": range(1, 5000)}, strategy="exhaustive")
    done = threading.Event()
    threading.Thread(target=interrupt_after_a_trial).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        try:
            hone.tune(**keys, max_time=30)
        finally:
            done.set()
    result = raised.value.result
    assert result.stop_reason == "interrupted"
    assert result.best.ok
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert hone.tune(**keys, max_trials=len(result.trials) + 1).measured == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"constraints": ["GROUP > 0", "GRUOP > 1"]}, r"^constraints\[1\]: .*did you mean GROUP"),
        ({"groups": ["n // GROUP"]}, "^groups: .*unknown name n"),
        ({"groups": lambda GROUP: COUNT / GROUP}, r"^groups\[0\]: .*31.25"),
        ({"local": ()}, "the key local is missing"),
        ({"parameters": {"GROUP": [32, None]}}, r"^parameters\['GROUP'\]: None"),
        ({"arguments": [COUNT, 2, arrays()[0][::2], arrays()[1]]}, r"^arguments\[2\]: .*not C-contiguous"),
        ({"arguments": [np.uint32(1), np.float32(2), [1.0], arrays()[1]]}, r"^arguments\[2\]: a list is no argument"),
        ({"arguments": [COUNT, *arrays()]}, r"^arguments\[0\]: 1000 needs a type.*\(count, a, x, y\)"),
        ({"arguments": [COUNT, 2, *arrays()], "entry": "axpi"}, "did you mean axpy"),
        ({"arguments": [-1, 2, *arrays()]}, r"^arguments\[0\]: .*-1"),
        ({"arguments": [COUNT, 2, hone.Argument(arrays()[0], acces="read"), arrays()[1]]}, r"^arguments\[2\]: .*mean access"),
        ({"reference": lambda *_: np.ones(3)}, "returns 3 elements for y, which has 1000"),
        ({"reference": lambda *_: {"x": 1}}, "returns x, but the outputs are y"),
        ({"source": "int x;"}, "cannot tell which API"),
        ({"problem": SAXPY}, "either a problem file"),
        ({"problem": SAXPY, "source": None}, "arguments goes with source="),
        ({"max_trials": 0}, "max_trials"),
    ],
)
def test_an_error_names_the_part_of_the_call(opencl, changes, message):
    with pytest.raises(hone.InvalidInputError, match=message):
        hone.tune(**axpy(**changes))


def test_what_is_missing_is_not_found():
    with pytest.raises(hone.NotFoundError, match="did you mean gemm"):
        hone.tune("gemn")
    with pytest.raises(hone.NotFoundError, match="no such card"):
        hone.tune(SAXPY, device="no such card")
