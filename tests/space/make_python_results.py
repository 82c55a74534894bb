"""make_python_results.py [COUNT]: seeded random expressions with Python's results, for expression_test."""

import ast
import math
import random
import sys
import warnings

VARIABLES = {"a": 7, "b": -3, "x": 2.5, "s": "row", "v": [4, 1, 8]}
ATOMS = [*["0", "1", "2", "3", "16", "-5", "0.5", "-1.5", "1e3", "True", "False", "'o'", "a", "b", "a", "b", "x"], "v[1]"]
ATOMS += ["s", "v", "''", "0.1", "-0.0", "1e-9", "1250", "4503599627370497", "-9007199254740991", "1e15"]
BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
UNARY = ["abs", "int", "float", "bool", "round", "math.floor", "math.ceil", "math.sqrt", "math.log2"]
FORMS = [
    *(f"{{}} {operator} {{}}" for operator in BINARY),
    *(f"({{}} {operator} {{}})" for operator in BINARY),
    *(f"{function}({{}})" for function in UNARY),
    "-{}",
    "~{}",
    "(not {})",
    "({} if {} else {})",
    "({} < {} <= {})",
    "({} in [{}, {}])",
    "({} not in v)",
    "min({}, {})",
    "max({}, {}, {})",
    "round({}, 1)",
    "round({}, -2)",
    "([{}, 1] <= [{}])",
    "({} in s)",
    "max([{}, {}])",
    "[i + j for i in range({} % 3) for j in v if j != {}]",
    "(v + [{}])[{}]",
    "len(s * {})",
    "sum(i * {} for i in v if i > {})",
    "list(range({}, 9, {}))",
    "[a % {} for a in range(3)]",
]


def expression(generator: random.Random, depth: int) -> str:
    if depth == 0:
        return generator.choice(ATOMS)
    form = generator.choice(FORMS)
    return form.format(*(expression(generator, generator.randrange(depth)) for _ in range(3)))


def evaluate(text: str) -> str:
    try:
        return repr(eval(text, {"math": math, **VARIABLES}))
    except (ArithmeticError, IndexError, NameError, TypeError, ValueError):
        return "error"


def is_long(*results: str) -> bool:
    return any(result.lstrip("-").isdigit() and abs(int(result)) > 10_000 for result in results)


def is_shared(text: str) -> bool:
    """Whether every part keeps clear of big integers, long lists, complex numbers and string formatting."""
    for node in reversed(list(ast.walk(ast.parse(text)))):
        is_range = isinstance(node, ast.Call) and ast.unparse(node.func) == "range"
        if is_range and is_long(*(evaluate(ast.unparse(argument)) for argument in node.args)):
            return False
        if not isinstance(node, ast.BinOp):
            continue
        left, right = (evaluate(ast.unparse(side)) for side in (node.left, node.right))
        if isinstance(node.op, ast.Mod) and left.startswith("'"):
            return False
        if isinstance(node.op, (ast.Pow, ast.LShift)) and right.isdigit() and int(right) > 64:
            return False
        if isinstance(node.op, ast.Mult) and any(side[0] in "['" for side in (left, right)) and is_long(left, right):
            return False
        result = evaluate(ast.unparse(node))
        if "j" in result or len(result) > 18:
            return False
    return True


def main() -> None:
    warnings.simplefilter("ignore")
    generator = random.Random(1)
    texts = {expression(generator, 3) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 2000)}
    for text in sorted(filter(is_shared, texts)):
        # Half of them mix types wrongly, which says little.
        if len(result := evaluate(text)) < 60 and (result != "error" or generator.random() < 0.25):
            print(text, result, sep="\t")


if __name__ == "__main__":
    main()
