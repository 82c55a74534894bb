#!/usr/bin/env python3
"""report_test.py BENCH: opens reports of made-up trials in headless Chromium."""

import itertools
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

BENCH = sys.argv.pop(1)
JOURNAL = Path(__file__).parent / "ties.jsonl"


def result(config, time=None, reason=""):
    return {
        "configuration": config,
        "invalidity": "correct" if time else "compile",
        "times": {"compilation_time": 100, "runtimes": [time] if time else []},
        "hone": {"reason": reason},
    }


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.heard("Log.entryAdded"), [])
        self.assertEqual(len(self.browser.heard("Network.requestWillBeSent")), 1, "it loads more than itself")
        self.assertNotRegex(self.browser.evaluate("document.querySelector('main').innerHTML"), "NaN|undefined|Infinity")

    def t4(self, name, results, **metadata):
        (self.folder / name).write_text(json.dumps({"metadata": metadata, "results": results}))
        return self.folder / name

    def show(self, *recordings):
        page = self.folder / f"{self.id()}.html"
        subprocess.run([BENCH, "report", *recordings, "--output", page], check=True, stdout=subprocess.DEVNULL)
        self.browser.open(page)

    def texts(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((node) => node.textContent)")

    def click(self, selector):
        self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def filter(self, text):
        self.browser.evaluate("document.querySelector('#trials input').select()")
        self.browser.evaluate("document.querySelector('#trials input').focus()")
        self.browser.call("Input.insertText", text=text)
        return self.texts("#trials [role=status]")[0]

    def test_the_finals_decide_the_winner_and_not_the_luckiest_trial_or_a_pinned_search(self):
        self.show(JOURNAL)
        self.assertEqual(self.texts("#figures strong")[:2], ["2.000 ms", "4.00×"])
        self.assertIn("± 1.00%", self.texts("#figures p")[0])
        self.assertEqual(self.texts("#finalists td:first-child"), ["winner", "tie", "default"])
        self.assertEqual(self.texts("#finalists td:last-child"), ["3", "2", "1"])

    def test_100000_trials_show_their_known_effects_and_sort_and_filter(self):
        lines = ["strong,weak,idle,also_idle,time_ms,status"]
        for strong, weak, idle, also_idle in itertools.product(range(1, 11), range(10), range(100), range(10)):
            outcome = ",crashed" if idle == 99 else f"{strong * (1 + weak / 9):.6},ok"
            lines.append(f"{strong},{weak},{idle},{also_idle},{outcome}")
        (self.folder / "large.csv").write_text("\n".join(lines))
        self.show(self.folder / "large.csv")
        self.assertEqual(self.texts("#importance span")[:4], ["strong", "91%", "weak", "9%"])
        self.assertEqual(self.texts("#effects svg > g:last-child title")[0], "strong=10: 10.0×, from 9,900 trials")
        self.assertEqual(self.texts("#heat-map tr:nth-child(3) td:last-child"), ["6.00×"])
        self.assertEqual(self.texts("#failures summary"), ["crashed 1,000"])
        self.assertRegex(self.texts("#failures .pattern")[0], "^All 1,000 crashes have idle=99")
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 2000)

        self.click("#trials th:nth-child(2) button")
        self.assertEqual(self.texts("#trials tr:first-child td:nth-child(2)"), ["20.00 ms"])
        self.assertEqual(self.filter("strong >= 9 idle<10 weak=0"), "1 to 25 of 200")
        self.click("#trials .controls button:last-child")
        self.assertEqual(self.texts("#trials [role=status]"), ["26 to 50 of 200"])
        self.assertEqual(self.filter("CRASH"), "1 to 25 of 1,000")
        self.assertEqual(self.filter("time<1.1"), "1 to 25 of 990")
        self.assertEqual(self.filter("strnog=1"), "No column is named strnog")

    def test_measurements_get_a_column_and_a_gain_needs_its_interval(self):
        trials = [result({"A": 1}, 1), result({"A": 2}, 2.42)]
        trials[0]["measurements"] = [{"name": "energy", "value": 7.5}]
        trials[1]["hone"].update(margin_ms=2.7, samples=5)
        trials[0]["hone"].update(samples=5)
        self.show(self.t4("noisy.json", trials))
        self.assertEqual(self.texts("#figures strong")[1], "unproven")
        self.assertEqual(self.texts("#trials th:last-child"), ["energy"])
        self.assertEqual(self.texts("#trials td:last-child"), ["7.5", ""])

    def test_names_and_messages_stay_text(self):
        name = '</script><!--<script><img src=x onerror="window.ran=1">{{main.js}}$&'
        trials = [result({name: name, "__proto__": 1}, 1), result({name: "b", "__proto__": 2}, 2)]
        trials.append(result({name: "c", "__proto__": 3}, reason=name))
        path = self.t4("names.json", trials, problem=name, device=name, shape={name: name})
        self.show(path, path)
        self.assertEqual(self.texts("img"), [])
        self.assertIsNone(self.browser.evaluate("window.ran"))
        for selector in ("header p", "#failures pre", "#effects h3", "#trials th", "#finalists td", "#comparison td"):
            self.assertIn(name, self.texts(selector), selector)

    def test_runs_side_by_side_price_each_others_winners(self):
        self.show(
            self.t4("a.json", [result({"x": 1}, 1), result({"x": 2}, 3)], device="A"),
            self.t4("b.json", [result({"x": 1}), result({"x": 2}, 5)], device="B"),
            self.t4("c.json", [result({"x": 1}, reason="no such type")], device="C"),
        )
        self.assertEqual(self.texts("#comparison td:nth-child(n+7)"), ["1.00×", "3.00×", "·", "fails", "1.00×", *"····"])
        for line, winner in ((2, "5.000 ms"), (3, "None")):
            self.click(f"#comparison tr:nth-child({line}) button")
            self.assertEqual(self.texts("#figures strong")[0], winner)
        self.assertEqual(self.texts("#failures pre"), ["no such type"])


if __name__ == "__main__":
    unittest.main()
