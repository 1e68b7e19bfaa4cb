# SPDX-License-Identifier: GPL-2.0
"""Turns perf's metric expressions into the formulas of docs/reference/formulas.md."""

import ast
import re

TOKEN = re.compile(r"""(?P<number>0x[0-9a-f]+|\d+(?:\.\d+)?(?:e\d+)?)(?![\w.])
    |\w+@(?P<on_pmu>[^@]+)@
    |(?P<name>\#?[a-z_](?:[\w.]|\\.)*)""", re.I | re.X)
KEYWORDS = ("if", "else", "min", "max", "d_ratio", "strcmp_cpuid_str")
OPERATORS = {ast.Add: ("+", 2), ast.Sub: ("-", 2), ast.Mult: ("*", 3), ast.Div: ("/", 3),
             ast.Lt: ("<", 1), ast.Gt: (">", 1)}


class Lacking(Exception):
    """An expression uses an event that the core does not have."""


def replace_names(expression, replace):
    """Gives each event, metric and #constant to `replace`, without its PMU and its escapes."""

    def one(match):
        if match["number"] or match["name"] in KEYWORDS:
            return match[0]
        return replace((match["on_pmu"] or match["name"]).replace("\\", ""))

    return TOKEN.sub(one, expression)


def constant(node):
    """The value of a condition that tests only for CPUs other than this one."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Call) and node.func.id == "strcmp_cpuid_str":
        return 0
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitOr, ast.BitXor)):
        left, right = constant(node.left), constant(node.right)
        return left | right if isinstance(node.op, ast.BitOr) else left ^ right
    return None


def as_fraction(node):
    """Of an expression that gives a percentage."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
        return ast.BinOp(as_fraction(node.left), node.op, as_fraction(node.right))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        for factor, other in (node.left, node.right), (node.right, node.left):
            if constant(factor) == 100:
                return other
    return ast.BinOp(node, ast.Div(), ast.Constant(100))


def write(node, names, shorten, context=0):
    """`context` is the least precedence that needs no brackets."""

    def part(operand, least=0):
        return write(operand, names, shorten, least)

    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.IfExp) and constant(node.test) is not None:
        return part(node.body if constant(node.test) else node.orelse, context)
    if isinstance(node, ast.IfExp):
        return f"if({part(node.test)}, {part(node.body)}, {part(node.orelse)})"
    if isinstance(node, ast.Call) and node.func.id == "d_ratio":
        return part(ast.BinOp(node.args[0], ast.Div(), node.args[1]), context)
    if isinstance(node, ast.Call):
        return f"{node.func.id}({', '.join(map(part, node.args))})"
    if isinstance(node, ast.Compare):
        node = ast.BinOp(node.left, node.ops[0], node.comparators[0])
    sign, precedence = OPERATORS[type(node.op)]
    text = f"{part(node.left, precedence)} {sign} {part(node.right, precedence + 1)}"
    return shorten(text) or (f"({text})" if precedence < context else text)


def translate(expression, is_percentage, rename, shorten):
    """
    `rename` gives our text for a name in the expression. `shorten` may give the name of a term
    for a part of the formula.
    """
    names = {}

    def placeholder(name):
        key = f"name{len(names)}"
        names[key] = rename(name)
        return key

    tree = ast.parse(replace_names(expression, placeholder), mode="eval").body
    return write(as_fraction(tree) if is_percentage else tree, names, shorten)
