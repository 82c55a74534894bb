import unittest

from check_deps import Target, missing_deps, wrong_way_deps

KEYS = Target("//keys:keys", [], ["keys/api.h"], [])


def missing(header, deps):
    target = Target("//cache:cache", ["cache/a.cc"], [], deps)
    return list(missing_deps(target, [KEYS, target], lambda _: f'#include <map>\n#include "{header}"\n'))


def wrong_way(label, dep):
    return list(wrong_way_deps(Target(label, [], [], [dep])))


class CheckDepsTest(unittest.TestCase):
    def test_a_header_needs_its_own_target(self):
        for header, label in {
            "hone/keys/api.h": "//keys:keys",
            "absl/status/statusor.h": "@abseil-cpp//absl/status:statusor",
            "absl/strings/str_cat.h": "@abseil-cpp//absl/strings:strings",
            "absl/strings/str_format.h": "@abseil-cpp//absl/strings:str_format",
            "absl/time/clock.h": "@abseil-cpp//absl/time:time",
            "re2/re2.h": "@re2//:re2",
        }.items():
            self.assertEqual(missing(header, [label]), [])
            self.assertIn(f"needs {label}", missing(header, ["@abseil-cpp//absl/status:status"])[0])

    def test_a_header_that_no_target_exports_is_reported(self):
        self.assertIn("no target", missing("hone/keys/other.h", ["//keys:keys"])[0])

    def test_packages_depend_one_way(self):
        self.assertFalse(wrong_way("//cache:cache", "//keys:keys"))
        self.assertTrue(wrong_way("//keys:keys", "//cache:cache"))
        self.assertTrue(wrong_way("//strategies:random", "//backends:device"))

    def test_only_applications_name_a_backend(self):
        self.assertFalse(wrong_way("//bench:bench", "//backends/vulkan:vulkan"))
        self.assertTrue(wrong_way("//tuner:tuner", "//backends/vulkan:vulkan"))


if __name__ == "__main__":
    unittest.main()
