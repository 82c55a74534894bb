#!/usr/bin/env python3
"""Checks the mutation rules, and that the corpus is as large as the manual says."""

import unittest

import corpus
from mutation import Mutation, mutations, with_mutations

HEADER = "__kernel void k(int n, __global float* x, __global const float* y) {\n"


def changed(line, kind):
    return [change.text for change in mutations(HEADER + line, [0]) if change.kind == kind]


class MutationTest(unittest.TestCase):
    def test_a_tail_is_dropped_only_where_a_size_is_the_bound(self):
        self.assertEqual(
            changed("if (i < n && j < 8) f();", "tail"), [f"if (i < {n} && j < 8) f();" for n in ["n / 4 * 4", "n - 1"]]
        )

    def test_an_index_inside_another_moves_too(self):
        self.assertEqual(changed("f(x[at[i]]);", "index"), ["f(x[at[i] + 1]);", "f(x[at[i + 1]]);"])

    def test_the_size_of_a_local_array_is_no_index(self):
        self.assertEqual(changed("  __local float tile[16];", "index"), [])

    def test_a_dropped_atomic_still_adds(self):
        self.assertEqual(changed("atomic_add(&x[f(i)], y[i]);", "atomic"), ["x[f(i)] += y[i];"])

    def test_floats_are_swapped_and_indices_are_not(self):
        self.assertEqual(changed("f(x[n - i] - y[i]);", "swap"), ["f(y[i] - x[n - i]);"])

    def test_a_mutant_belongs_to_a_variant_that_compiles_it(self):
        source = "#if VARIANT == 0\nbarrier();\n#elif VARIANT == 2\nbarrier();\n#else\nbarrier();\n#endif\nbarrier();"
        self.assertEqual([change.variant for change in mutations(HEADER + source, [0, 1, 2])], [0, 2, 1, 0])

    def test_a_macro_selects_the_changed_line(self):
        self.assertEqual(with_mutations("a;\nb;", [Mutation("swap", 0, 2, "c;")]), "a;\n#if MUTANT == 1\nc;\n#else\nb;\n#endif\n")

    def test_a_fifth_of_the_corpus_is_held_out(self):
        for part, kernels, mutants in [("kernels", 20, 200), ("held_out", 5, 50)]:
            loaded = corpus.load("opencl", [part])
            self.assertEqual((len(loaded), sum(len(kernel.mutants) for kernel in loaded)), (kernels, mutants))


if __name__ == "__main__":
    unittest.main()
