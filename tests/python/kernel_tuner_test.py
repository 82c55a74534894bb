import json

import hone
import numpy as np
import pytest
from hone.kernel_tuner import run_kernel, tune_kernel

from kernels import AXPY, COUNT, arrays

X, Y = arrays()
ARGUMENTS = [np.uint32(COUNT), np.float32(2), X, Y]
ANSWER = [None, None, None, Y + 2 * X]


def tune_axpy(**keys):
    keys = {"tune_params": {"GROUP": [32], "FAULT": [1, 0]}, "block_size_names": ["GROUP"], **keys}
    return tune_kernel("axpy", keys.pop("source", AXPY), COUNT, ARGUMENTS, **keys)


def test_results_have_kernel_tuners_form(opencl, capsys):
    rows, environment = tune_axpy(
        tune_params={"GROUP": [32, 48, 64], "FAULT": [2, 0]},
        restrictions=["GROUP != 48", lambda p: p["FAULT"] == 0 or p["GROUP"] == 32],
        answer=ANSWER,
        metrics={"rate": lambda row: 1 / row["time"], "threads/s": "GROUP + 0 * rate"},
        objective="threads/s",
    )
    assert [(row["GROUP"], row["FAULT"], "__error__" in row) for row in rows] == [(32, 2, True), (32, 0, False), (64, 0, False)]
    assert rows[1]["rate"] == 1 / rows[1]["time"]
    assert environment["best_config"] is rows[2]
    assert json.loads(json.dumps([rows, environment]))[0] == rows
    assert "GROUP=64, FAULT=0, time=" in capsys.readouterr().out
    np.testing.assert_array_equal(Y, arrays()[1])


def test_verify_judges_each_configuration(opencl, capsys):
    def same_sum(answer, outputs, atol):
        return abs(answer[3] - outputs[3].sum(dtype=np.float64)) < atol

    answer = [None, None, None, ANSWER[3].sum(dtype=np.float64)]
    rows, environment = tune_axpy(answer=answer, verify=same_sum, atol=1e-3, quiet=True)
    assert ["__error__" in row for row in rows] == [True, False]
    assert environment["best_config"]["FAULT"] == 0
    assert not capsys.readouterr().out


def test_a_generator_writes_each_configurations_source(opencl):
    def generate(config):
        return AXPY.replace("FAULT", str(config["version"]))

    rows, _ = tune_axpy(source=generate, tune_params={"GROUP": [32], "version": [3, 0]}, quiet=True)
    assert [row.get("__error__") for row in rows] == ["CompilationFailedConfig", None]


@pytest.mark.parametrize(
    ("problem_size", "keys", "groups"),
    [
        ((100, 7), {}, [13, 4]),
        (("tile * 50", np.int64(7)), {"grid_div_x": ["block_size_x", "tile"], "grid_div_y": []}, [7, 7]),
        (lambda p: (p["tile"] * 10, 3), {"grid_div_x": lambda p: p["tile"] / 4, "grid_div_y": ["block_size_y/2"]}, [40, 3]),
    ],
)
def test_run_kernel_launches_kernel_tuners_grid(opencl, problem_size, keys, groups):
    source = """__kernel void sizes(__global int* out) {
      out[0] = get_num_groups(0); out[1] = get_num_groups(1); out[2] = get_local_size(0); out[3] = get_local_size(1);
      out[4] = block_size_z + kernel_tuner; out[5] = grid_size_x;
    }"""
    out = np.zeros(6, np.int32)
    (after,) = run_kernel("sizes", source, problem_size, [out], {"block_size_x": 8, "block_size_y": 2, "tile": 2}, **keys)
    assert after.tolist() == [*groups, 8, 2, 2, groups[0]]
    assert not out.any()


def test_run_kernel_reports_the_compilers_error(opencl):
    with pytest.raises(hone.Error, match="no such statement|undeclared"):
        run_kernel("axpy", AXPY, COUNT, ARGUMENTS, {"GROUP": 32}, defines={"FAULT": lambda p: 3}, block_size_names=["GROUP"])


@pytest.mark.parametrize(
    "keys",
    [{"observers": [object()]}, {"lang": "C"}, {"strategy": "fastest"}, {"platform": 1}, {"objective": "watts"}, {"answer": [Y]}],
)
def test_what_hone_cannot_do_is_named(keys):
    with pytest.raises(hone.InvalidInputError, match=f"^{next(iter(keys))}"):
        tune_axpy(**keys)
