"""Fuzzes the parsers with atheris, in process. Exits with 1 if an input breaks a target.

python -m tests.fuzz [TARGET...] [--seconds 20]
python -m tests.fuzz TARGET --replay FILE
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

import memvouch
from tests.fuzz.mutating import mutated

_WATCHED = (
    *("wire/*", "cli/logs/*", "cli/porting/*", "cli/ledger/*", "memory/documents/**/*", "receipts/*"),
    *("gateway/bodies", "gateway/incoming", "evidence/fence", "evidence/echoes"),
)
_LONGEST_INPUT, _HUNG_SECONDS = 16_000, 10


def _targets():
    from tests.fuzz.targets import TARGETS

    return TARGETS


def _instrumented(atheris):
    root = Path(memvouch.__file__).parent
    paths = (path.relative_to(root.parent) for pattern in _WATCHED for path in root.glob(f"{pattern}.py"))
    modules = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths]
    with atheris.instrument_imports(include=modules):
        return _targets()


def _fuzz(atheris, check, seeds, folder, options):
    """Goes on after a finding, and keeps the first input that fails in each place."""
    (corpus := folder / "corpus").mkdir(parents=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT), 2)

    def attempt(data):
        try:
            check(data)
        except Exception as error:  # noqa: BLE001 - Whatever a target lets out is a finding.
            place = traceback.extract_tb(error.__traceback__)[-1]
            path = folder / f"finding-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not path.exists():
                path.write_bytes(data)

    def mutate(data, longest, seed):
        random = Random(seed)
        return (atheris.Mutate(data, longest) if random.random() < 0.3 else mutated(data, random))[:longest]

    flags = {"max_total_time": options.seconds, "seed": options.seed, "max_len": _LONGEST_INPUT}
    flags |= {"timeout": _HUNG_SECONDS, "artifact_prefix": folder / "finding-"}
    arguments = ["fuzz", str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", help="all, if none is named")
    parser.add_argument("--seconds", type=int, default=20, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--replay", type=Path, help="run one input, without atheris")
    options = parser.parse_args()
    try:
        atheris = None if options.replay else __import__("atheris")
    except ImportError:
        parser.error("atheris is not installed: pip install atheris")
    targets = _instrumented(atheris) if atheris else _targets()
    if set(options.targets) - targets.keys() or (options.replay and len(options.targets) != 1):
        parser.error(f"name {'one' if options.replay else 'any'} of {', '.join(targets)}")
    if options.replay:
        targets[options.targets[0]][0](options.replay.read_bytes())
        return False
    root, failed = Path(tempfile.mkdtemp(prefix="memvouch-fuzz-")), False
    for name in options.targets or targets:
        # libFuzzer ends the process that it runs in.
        arguments = atheris, *targets[name], root / name, options
        process = multiprocessing.get_context("fork").Process(target=_fuzz, args=arguments)
        process.start()
        process.join()
        findings, log = sorted((root / name).glob("finding-*")), root / name / "log"
        summary = f"stopped; see {log}" if process.exitcode else log.read_text(errors="replace").splitlines()[-1]
        print(f"{name}: {summary}", *findings, sep="\n  ", flush=True)
        failed |= bool(findings or process.exitcode)
    return failed


if __name__ == "__main__":
    sys.exit(main())
