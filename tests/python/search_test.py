import itertools
import math

import hone
import numpy as np
import pytest

SPACE = {"A": range(1, 21), "B": np.arange(1, 21), "MODE": ["rows", "columns"]}


def cost_of(config):
    return 1 + (config["A"] - 13) ** 2 + (config["B"] - 4) ** 2 + 5 * (config["MODE"] == "rows")


def run(search, trials, cost=cost_of):
    for _ in range(trials):
        for config in search.ask():
            search.tell(config, cost(config))
    return search


def all_configs(*space, **keys):
    return hone.Search(*space, strategy="exhaustive", **keys).ask(10**6)


def test_it_finds_the_optimum_and_converges_long_before_the_space_ends():
    search = hone.Search(SPACE)
    while not search.converged:
        run(search, 1)
    assert search.best.config == {"A": 13, "B": 4, "MODE": "columns"}
    assert search.best.cost == 1
    assert len(search.trials) < search.space_size / 4


@pytest.mark.parametrize("strategy", ["bayesian", "exhaustive", "random", "genetic", "annealing"])
def test_each_configuration_is_given_out_once(strategy):
    search = hone.Search({"A": range(6), "B": range(6)}, "A <= B", strategy=strategy)
    while configs := search.ask(3) + search.ask(2):
        for config in configs:
            search.tell(config, config["A"] - config["B"])
    seen = sorted((trial.config["A"], trial.config["B"]) for trial in search.trials)
    assert seen == list(itertools.combinations_with_replacement(range(6), 2))
    assert search.best.cost == -5


def test_none_nan_and_infinity_are_failures():
    search = hone.Search({"A": range(4)})
    for a, cost in enumerate([None, math.nan, -math.inf]):
        search.tell({"A": a}, cost)
    assert search.best is None
    search.tell({"A": np.int64(3)}, np.float32(2))
    assert [trial.ok for trial in search.trials] == [False, False, False, True]
    assert search.to_dataframe().dropna().to_dict("records") == [{"A": 3, "cost": 2}]


def test_a_journal_resumes_a_search(tmp_path):
    def cost(config):
        return None if config["A"] % 3 == 0 else -cost_of(config)

    first = run(hone.Search(SPACE, journal=tmp_path / "new/trials.jsonl"), 12, cost)
    second = hone.Search(SPACE, journal=tmp_path / "new/trials.jsonl")
    assert [(trial.config, trial.cost) for trial in second.trials] == [(trial.config, trial.cost) for trial in first.trials]
    assert not [config for config in second.ask(30) if config in [trial.config for trial in first.trials]]
    with pytest.raises(hone.Error, match="another program"):
        hone.Search(SPACE, journal=tmp_path / "new/trials.jsonl", name="other")


def test_a_prior_leads_the_first_trial_to_its_best(tmp_path):
    earlier = run(hone.Search(SPACE, journal=tmp_path / "earlier.jsonl"), 40)
    pairs = [(trial.config, 100 * trial.cost) for trial in earlier.trials]
    assert hone.Search(SPACE).ask() != [earlier.best.config]
    for prior in [earlier, tmp_path / "earlier.jsonl", pairs]:
        assert hone.Search(SPACE, priors=[prior]).ask() == [earlier.best.config]


@pytest.mark.parametrize(
    "function",
    [
        lambda A, B, MODE: A % B == 0 and (MODE == "rows" or A > 10),
        lambda p: p["A"] % p["B"] == 0 and (p["MODE"] == "rows" or p["A"] > 10),
        lambda **p: p["A"] % p["B"] == 0 and (p["MODE"] == "rows" or p["A"] > 10),
        lambda MODE, B, A, limit=10: A % B == 0 and (MODE == "rows" or limit < A),
    ],
)
def test_a_function_admits_what_its_expression_does(function):
    assert all_configs(SPACE, function) == all_configs(SPACE, "A % B == 0 and (MODE == 'rows' or A > 10)")


def test_a_function_takes_any_values_and_the_shape():
    space = {"T": ['a"b', "c\\d", "é"], "F": [0.5, 1e-7], "ON": [False, True], "N": "range(n)"}
    configs = all_configs(space, lambda T, F, ON, N, n: T != "é" and F < 0.1 and ON and n - 1 == N, shape={"n": 300})
    assert configs == [{"T": text, "F": 1e-7, "ON": True, "N": 299} for text in space["T"][:2]]


def test_a_division_by_zero_counts_only_where_nothing_else_rules_it_out():
    assert all_configs({"A": range(5)}, [lambda A: 8 % A == 0, "A > 0"]) == [{"A": 1}, {"A": 2}, {"A": 4}]
    with pytest.raises(hone.InvalidInputError, match="by zero"):
        hone.Search({"A": range(5)}, lambda A: 8 % A == 0)


def test_a_function_is_called_only_for_the_parameters_that_it_reads():
    space = {name: range(10) for name in "ABCDEFGH"}
    assert hone.Search(space, [lambda p: p["A"] + p["H"] == 18, "B + C + D == 0"]).space_size == 1000
    with pytest.raises(hone.InvalidInputError, match="limit is 100,000; write it as a string"):
        hone.Search(space, lambda p: sum(p.values()) < 9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hone.Search(SPACE, "A < C"), "unknown name C"),
        (lambda: hone.Search(SPACE, "A > 99"), "A > 99"),
        (lambda: hone.Search(SPACE, lambda A, C: A < C), r"constraints\[0\]: the function takes C"),
        (lambda: hone.Search(SPACE, lambda AA: AA != 3), "takes AA, which is none of A, B, MODE"),
        (lambda: hone.Search({"A": [None]}), "None is no"),
        (lambda: hone.Search(SPACE, strategy="genetik"), "did you mean genetic"),
        (lambda: hone.Search(SPACE, priors=[[({"Z": 1}, 1)]]), r"priors\[0\] has no configuration"),
        (lambda: hone.Search(SPACE).ask(0), "at least 1"),
        (lambda: hone.Search({"A": [1, 2]}, "A < 2").tell({"A": 2}, 1), "A=2 is not in the space.*A < 2"),
        (lambda: run(hone.Search({"A": [1]}), 1, len).tell({"A": 1}, 1), "told already"),
    ],
)
def test_an_error_names_its_cause(call, message):
    with pytest.raises(hone.InvalidInputError, match=message):
        call()
