"""Prints what a check has found."""

import json

import msgspec

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs.printing import counted
from memvouch.cli.verbs.printing import printable as printable
from memvouch.receipts.findings import Finding, Report

_MOST_PRINTED = 50


def tell(report: Report, caveat: str = "", *, as_json: bool) -> None:
    count = len(report.problems)
    if as_json:
        # A file's own words are in it, and those need not be valid Unicode.
        print(json.dumps({"verified": not count, **msgspec.to_builtins(report)}, indent=2))
    else:
        for prefix, findings in (("", report.problems), ("note: ", report.notes)):
            for finding in findings[:_MOST_PRINTED]:
                print(printable(prefix + _line(finding)))
            if len(findings) > _MOST_PRINTED:
                print(f"{prefix}and {len(findings) - _MOST_PRINTED:,} more, which --json lists")
        if not count:
            print(_summary(report) + caveat)
    if count:
        raise CommandError(f"not verified: {counted(count, 'problem')}")


def _line(finding: Finding) -> str:
    if finding.index is None:
        return f"{finding.id}: {finding.message}" if finding.id else finding.message
    place = f"entry {finding.index}" if finding.last is None else f"entries {finding.index} to {finding.last}"
    return f"{place}{f' ({finding.id})' if finding.id else ''}: {finding.message}"


def _summary(report: Report) -> str:
    said = f"{counted(report.entries, 'entry', 'entries')} verified"
    said += f", {report.hmacs:,} by HMAC too." if report.hmacs else "."
    if now := report.checkpoint:
        said = f"{said} " * bool(report.entries or not report.extends)
        said += f"Key {now.key_id} signed for {now.size:,} in {now.log} at {now.time}."
    if then := report.extends:
        said += f" The log extends the checkpoint of {then.size:,} from {then.time}."
    return said
