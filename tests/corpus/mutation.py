"""Derives wrong kernels from right ones, each by one change to one line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# A name or a number, with a subscript or a member.
OPERAND = r"(?<![\w.])[\w.]+(?:\[[^][]*\])*(?![\w.([])"
# An argument of a call, with one level of brackets.
ARGUMENT = r"(?:[^(),]|\([^()]*\))+"
SUBSCRIPT = r"(?:[^][]|\[[^][]*\])+"


@dataclass(frozen=True)
class Rule:
    """Replaces the group `site` of a pattern. In the pattern, SIZE stands for any integer argument."""

    kind: str
    pattern: str
    replacement: str
    # Swapped integers would be indices far outside their buffers.
    floats_only: bool = False


RULES = [
    Rule("tail", r"(?:<|>=) (?P<site>SIZE)(?=[;)]| [?&|])", r"\g<site> / 4 * 4"),
    Rule("tail", r"(?:<|>=) (?P<site>SIZE)(?=[;)]| [?&|])", r"\g<site> - 1"),
    Rule("barrier", r"(?P<site>\bbarrier\(\w*\);)", ";"),
    Rule("atomic", rf"(?P<site>atomic_add\w*\(&(?P<a>{ARGUMENT}), (?P<b>{ARGUMENT})\))", r"\g<a> += \g<b>"),
    Rule("atomic", rf"(?P<site>atomic_inc\(&(?P<a>{ARGUMENT})\))", r"\g<a> += 1"),
    Rule("index", rf"\[(?P<site>{SUBSCRIPT})\](?!\[)", r"\g<site> + 1"),
    Rule("index", rf"(?:vload_half\(|vstore_half\({ARGUMENT}, )(?P<site>{ARGUMENT}),", r"\g<site> + 1"),
    Rule("start", r" [=:] (?P<site>0)(?=(?:\.0f)?[;,])", "1"),
    Rule("start", r" = (?P<site>-INFINITY|-FLT_MAX)", "0.0f"),
    Rule("swap", rf"(?P<site>(?P<a>{OPERAND}) (?P<sign>[-/]) (?P<b>{OPERAND}))", r"\g<b> \g<sign> \g<a>", floats_only=True),
    Rule("swap", rf"fma\({ARGUMENT}, (?P<site>(?P<a>{ARGUMENT}), (?P<b>{ARGUMENT}))\)", r"\g<b>, \g<a>"),
]
KINDS = list(dict.fromkeys(rule.kind for rule in RULES))

DECLARATION = re.compile(r"\s*(#|//|__local |shared |layout\()")
CONDITION = re.compile(r"#(?:el)?if VARIANT (==|!=) (\d+)")


@dataclass(frozen=True)
class Mutation:
    kind: str
    variant: int  # The first variant that compiles the line.
    line: int  # From 1.
    text: str  # The line after the change.


def lines_with_variants(source: str, variants: list[int]) -> Iterator[tuple[int, str, int]]:
    """Each line of code with its number, and the first variant that compiles it."""
    active = remaining = variants
    for number, line in enumerate(source.splitlines(), 1):
        if condition := CONDITION.match(line):
            active = [each for each in remaining if (each == int(condition[2])) == (condition[1] == "==")]
            remaining = [each for each in remaining if each not in active]
        elif line == "#else":
            active = remaining
        elif line == "#endif":
            active = remaining = variants
        elif not DECLARATION.match(line):
            yield number, line, active[0]


def mutations(source: str, variants: list[int]) -> list[Mutation]:
    """Every change that the rules allow."""
    sizes = "|".join(re.findall(r"\bint (\w+)[,;)]", source))
    declarators = re.findall(r"\bfloat\d?\*? ([^;{]*)", source)
    floats = {name for text in declarators for name in re.findall(r"(?:^|, (?=\w+ =))(\w+)", text)}
    floats |= set(re.findall(r"\bfloat\*? (\w+)", source))

    def is_float(operand: str) -> bool:
        return re.split(r"[.[]", operand)[0] in floats or bool(re.fullmatch(r"[\d.]+f", operand))

    found = []
    for number, line, variant in lines_with_variants(source, variants):
        for rule in RULES:
            # A look-ahead also finds the sites that lie inside others.
            for match in re.finditer(f"(?={rule.pattern.replace('SIZE', sizes)})", line):
                if rule.floats_only and not (is_float(match["a"]) or is_float(match["b"])):
                    continue
                text = line[: match.start("site")] + match.expand(rule.replacement) + line[match.end("site") :]
                found.append(Mutation(rule.kind, variant, number, text.strip()))
    return found


def with_mutations(source: str, changes: list[Mutation]) -> str:
    """A source in which the macro MUTANT selects a change, counted from 1, or none."""
    lines = source.splitlines()
    for number, change in enumerate(changes, 1):
        lines[change.line - 1] = f"#if MUTANT == {number}\n{change.text}\n#else\n{lines[change.line - 1]}\n#endif"
    return "\n".join(lines) + "\n"
