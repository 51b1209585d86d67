"""The command: reads each file, replays it behind a progress bar, and reports."""

import asyncio
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from memvouch.cli import bars, logs
from memvouch.cli.logs.recording import LogError, NoLogError
from memvouch.cli.replay import plot, simulation
from memvouch.cli.replay.report import Replayed, Report, as_json, print_table, short
from memvouch.cli.replay.results import Result
from memvouch.cli.verbs.printing import print_json, printable
from memvouch.settings import Compress, Settings

_NO_LOGS = "there are no logs under it"


def tuned(settings: Settings, keep_tokens: int | None, compress: str | None) -> Settings:
    """A proxy that is set to `off` or `shadow` is replayed as `on`: the question is what folding would do."""
    configured = Compress.STRICT if settings.defaults.compress is Compress.STRICT else Compress.ON
    return replace(
        settings,
        fold=settings.fold if keep_tokens is None else replace(settings.fold, keep_tokens=keep_tokens),
        defaults=replace(settings.defaults, compress=Compress(compress or configured)),
    )


def run(paths: Sequence[str], settings: Settings, *, model: str | None, picture: str | None, json: bool) -> bool:
    """Whether every file could be replayed."""
    if picture is not None:
        plot.check(Path(picture))
    report = asyncio.run(_replay(paths, settings, model and model.encode(errors="replace").decode().strip()))
    for path, problem in report.errors:
        print(f"memvouch: {printable(path)}: {problem}", file=sys.stderr)
    if json:
        print_json(as_json(report))
    elif report.files:
        print_table(report)
    if picture is not None and report.files:
        plot.draw(report.files, Path(picture))
    return not report.errors


async def _replay(paths: Sequence[str], settings: Settings, model: str | None) -> Report:
    tokenizer, counted = simulation.offline_tokenizer(settings), set[str]()
    report = Report(counted_with=tokenizer.counter.name)
    files = _files(paths, report)
    with bars.progress(counting=True) as progress:
        task = progress.add_task("reading", total=None)
        for number, path, log in _logs(files, report):
            calls = [call for recording in log.recordings for call in recording.calls]
            progress.reset(task, total=len(calls), description=f"{number}/{len(files)} {short(path)}")
            results = await simulation.replay(
                log.recordings, settings, model=model, tokenizer=tokenizer, advance=lambda: progress.advance(task)
            )
            results = [_without(counted, result) for result in results]
            counted |= {call.id for call in calls if call.id}
            report.repeated += len(calls) - sum(len(result.steps) for result in results)
            timed = all(call.time is not None for call in calls)
            report.files.append(
                Replayed(path=path, format=log.format, results=results, timed=timed, cut_line=log.cut_line)
            )
    return report


def _files(paths: Sequence[str], report: Report) -> list[tuple[str, str | None]]:
    """Each file once, with the directory argument that it was found under, unless it was named itself."""
    files: dict[str, tuple[str, str | None]] = {}
    for given in paths:
        # Unlike `Path.is_dir`, this is content with a name that is too long.
        if not os.path.isdir(given):  # noqa: PTH112
            files[os.path.realpath(given)] = given, None
        elif found := logs.under(Path(given)):
            for path in found:
                files.setdefault(os.path.realpath(path), (str(path), given))
        else:
            report.errors.append((given, _NO_LOGS))
    return list(files.values())


def _logs(files: Sequence[tuple[str, str | None]], report: Report) -> Iterator[tuple[int, str, logs.Log]]:
    """Each log after its number and path. Trouble goes into the report, but a directory may hold other JSON."""
    unskipped = Counter(folder for _, folder in files)
    for number, (path, folder) in enumerate(files, 1):
        try:
            log = logs.read(Path(path))
        except LogError as error:
            if folder and isinstance(error, NoLogError):
                report.skipped += 1
                report.skipped_files.append((path, str(error)))
                unskipped[folder] -= 1
            else:
                report.errors.append((path, str(error)))
        else:
            report.left_out += [(path, str(problem)) for problem in log.left_out]
            yield number, path, log
    report.errors += [(folder, _NO_LOGS) for folder, count in unskipped.items() if folder and not count]


def _without(counted: set[str], result: Result) -> Result:
    """A resumed session's log begins with a copy of the old one. That is replayed to set the scene, but not billed."""
    return replace(result, steps=[step for step in result.steps if step.id not in counted])
