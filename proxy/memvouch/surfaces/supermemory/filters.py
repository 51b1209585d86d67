"""Both of Supermemory's filter languages, each made into a test of a document's or a memory's metadata."""

import operator
from collections.abc import Callable
from typing import Any, Literal

from memvouch.gateway.errors import invalid
from memvouch.surfaces.calls import converted, parsed
from memvouch.surfaces.supermemory.containers import Wire
from memvouch.wire.rawjson import Json

Filter = Callable[[Json], bool]
_DEEPEST, _MOST_OPERANDS = 12, 200
_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le, "number": operator.eq}
_SIGNS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte", "=": "number"}
_OF_TYPE = {"metadata": "text", "array_contains": "arrayContains", "string_contains": "contains"}
_NEGATED = {"neq": "eq", "notContains": "contains", "arrayNotContains": "arrayContains"}
# The Python SDK leaves its own spellings as they are below a key written as AND or OR.
_UNCONVERTED = {"filter_type": "filterType", "numeric_operator": "numericOperator", "ignore_case": "ignoreCase"}
_Flag = bool | Literal["true", "false"]


class _Condition(Wire, kw_only=True):
    key: str
    value: str | bool | int | float
    filter_type: Literal["metadata", "numeric", "array_contains", "string_contains"] = "metadata"
    numeric_operator: Literal[">", "<", ">=", "<=", "="] = "="
    negate: _Flag = False
    ignore_case: _Flag = False


class _Predicate(Wire, kw_only=True):
    field: str
    operator: Literal[
        "eq", "neq", "gt", "gte", "lt", "lte", "contains", "notContains", "arrayContains", "arrayNotContains"
    ]
    value: str | bool | int | float
    case_sensitive: bool = True


def parse(given: Any) -> Filter | None:
    """A filter that is not understood is refused, since to ignore it would give what it was meant to keep out."""
    given = parsed("the filter", given.encode()) if isinstance(given, str) and given else given
    return None if given in (None, "", {}) else _expression(given, 0)


def _expression(given: Any, depth: int) -> Filter:
    if not isinstance(given, dict):
        raise invalid("a filter must be an object")
    if given.get("operator") in ("and", "or"):
        return _group(all if given["operator"] == "and" else any, given.get("operands"), depth)
    if groups := [_group(join, given[key], depth) for key, join in (("AND", all), ("OR", any)) if key in given]:
        return lambda metadata: all(group(metadata) for group in groups)
    if "field" in given:
        own = converted(given, _Predicate)
        how, negated = _NEGATED.get(own.operator, own.operator), own.operator in _NEGATED
        return _test(own.field, how, own.value, negated=negated, any_case=not own.case_sensitive)
    old = converted({_UNCONVERTED.get(key, key): value for key, value in given.items()}, _Condition)
    how = _OF_TYPE.get(old.filter_type) or _SIGNS[old.numeric_operator]
    return _test(
        old.key, how, old.value, negated=old.negate in (True, "true"), any_case=old.ignore_case in (True, "true")
    )


def _group(join: Callable[[Any], bool], operands: Any, depth: int) -> Filter:
    if not isinstance(operands, list) or len(operands) > _MOST_OPERANDS or depth >= _DEEPEST:
        raise invalid(f"AND and OR take a list of up to {_MOST_OPERANDS} filters, {_DEEPEST} levels deep")
    tests = [_expression(each, depth + 1) for each in operands]
    return lambda metadata: join(test(metadata) for test in tests)


def _test(key: str, how: str, wanted: str | float, *, negated: bool, any_case: bool) -> Filter:
    """A key that is missing meets no condition, and so every negated one."""
    if (bound := _number(wanted)) is None and how in _ORDERS:
        raise invalid("a numeric filter needs a number as its `value`")

    def text(value: Any) -> str:
        written = str(value).lower() if isinstance(value, bool) else str(value)
        written = written.removesuffix(".0") if isinstance(value, float) else written
        return written.casefold() if any_case else written

    def holds(value: Any) -> bool:
        if how in _ORDERS:
            return (number := _number(value)) is not None and bool(_ORDERS[how](number, bound or 0))
        if how == "arrayContains":
            return isinstance(value, list) and text(wanted) in map(text, value)
        if how == "contains":
            return isinstance(value, str) and text(wanted) in text(value)
        # The older language writes every value as a string.
        is_comparable = how == "text" or isinstance(value, str) == isinstance(wanted, str)
        return is_comparable and text(value) == text(wanted)

    return lambda metadata: (metadata.get(key) is not None and holds(metadata[key])) != negated


def _number(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
