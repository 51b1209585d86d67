"""Runs the benchmarks one after another, and keeps their output beside a manifest of how it was made.

    python -m tests.benchmarks [--only NAME...] [--full] [--histories PATH...] [--logs FILE...] [--out FOLDER]

Sizes are small unless --full is given. The exit status is 1 if any benchmark failed.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import msgspec

from memvouch.settings import EmbeddingSettings, Settings
from tests.benchmarks import rig
from tests.benchmarks.watched import without_own_settings
from tests.support import postgres

ROOT = Path(__file__).parents[2]


class Benchmark(NamedTuple):
    # The ways by which its measured calls come in. "library" is `Memory` itself, with no HTTP.
    integration_path: str
    # The flags that make it small. Without them it has its full size.
    small: str = ""
    # The seeds that its source fixes, or None if it takes --seed.
    seeds: tuple[int, ...] | None = ()
    # Without them its servers recall by words and estimate their counts, whatever the default settings say.
    uses_models: bool = True


BENCHMARKS = {
    "proxy_speed": Benchmark("proxy", "--requests 10 --megabytes 1", None),
    "start_up": Benchmark("proxy rest", "--rounds 3"),
    "slow_streams": Benchmark("proxy", "--streams 200 --seconds 2"),
    "soak": Benchmark("proxy", "--minutes 1", None),
    "recall_speed": Benchmark("library rest", "--sources 2000 --queries 50 --themes 50", (0, 1)),
    "console_speed": Benchmark("rest", "--size 2000", (0,), uses_models=False),
    "changes": Benchmark("library"),
    "erasure": Benchmark("rest proxy", "--sources 2000 --erase 200", (0, 1), uses_models=False),
    "crashes": Benchmark("rest proxy", "--rounds 2", None, uses_models=False),
    "replicas": Benchmark("rest proxy", "--rounds 2", None, uses_models=False),
    "limits": Benchmark("proxy rest mcp supermemory", uses_models=False),
    "recall_quality": Benchmark("proxy", "--limit 1"),
    "fold_curve": Benchmark("library"),
}


def lacks(name, options):
    """What the benchmark needs and does not have, if anything."""
    if name == "recall_quality" and not options.histories:
        return "no --histories were given"
    if name == "fold_curve" and not options.logs:
        return "no --logs were given"
    if name == "replicas" and not postgres.programs():
        return postgres.MISSING
    return (
        "it needs Linux" if name in ("start_up", "soak", "slow_streams", "limits") and sys.platform != "linux" else ""
    )


def run(name, options, folder):
    if cause := lacks(name, options):
        print(f"== {name} is skipped: {cause}", flush=True)
        return {"skipped": cause}
    benchmark = BENCHMARKS[name]
    flags = [] if options.full else benchmark.small.split()
    flags += ["--seed", options.seed] if benchmark.seeds is None else []
    flags += {"recall_quality": options.histories, "fold_curve": ["--logs", "logs", *options.logs]}.get(name, [])
    command = ["-m", f"{__package__}.{name}", *map(str, flags)]
    print("== python", *command, flush=True)
    load, began = os.getloadavg()[0], time.monotonic()
    environment = without_own_settings(folder) | {"PYTHONUNBUFFERED": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        (folder / f"{name}.txt").open("w") as output,
        subprocess.Popen([sys.executable, *command], cwd=ROOT, env=environment, **pipes) as process,
    ):
        for line in process.stdout:
            print(line, end="", flush=True)
            output.write(line)
    return {
        "command": ["python", *command],
        "seeds": [options.seed] if benchmark.seeds is None else benchmark.seeds,
        "integration_path": benchmark.integration_path.split(),
        "uses_models": benchmark.uses_models,
        "load_average_before": round(load, 2),
        "seconds": round(time.monotonic() - began, 1),
        "exit_status": process.returncode,
    }


def git(*arguments):
    """None outside a checkout."""
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True, stderr=subprocess.DEVNULL).strip()
    return None


def machine():
    processor = platform.processor()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    gigabytes = round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9, 1)
    return {"system": platform.platform(), "processor": processor, "cores": os.cpu_count(), "memory_gb": gigabytes}


def main(arguments=None):
    def existing(path):
        if not Path(path).exists():
            raise argparse.ArgumentTypeError(f"{path} does not exist")
        return Path(path).resolve()

    parser = argparse.ArgumentParser("make bench", None, __doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--full", action="store_true", help="each benchmark's own default size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--histories", nargs="+", type=existing, default=[], metavar="PATH", help="for recall_quality")
    parser.add_argument("--logs", nargs="+", type=existing, default=[], metavar="FILE", help="for fold_curve")
    parser.add_argument("--out", type=Path, default=ROOT / "bench-results", metavar="FOLDER")
    options, now = parser.parse_args(arguments), datetime.now(UTC)
    for name in options.only or ():
        if cause := lacks(name, options):
            parser.error(f"{name} cannot run: {cause}")
    (folder := options.out.resolve() / f"{now:%Y%m%d-%H%M%S}").mkdir(parents=True)
    manifest = {
        "started": now.isoformat(timespec="seconds"),
        "commit": git("rev-parse", "HEAD"),
        "uncommitted_changes": bool(git("status", "--porcelain")),
        "machine": machine(),
        "python": platform.python_version(),
        "packages": dict(sorted((each.name, each.version) for each in metadata.distributions())),
        "settings": msgspec.to_builtins(Settings()),
        "benchmarks": (results := {}),
    }
    # Most servers are started offline, and would quietly do without what is not cached.
    names = options.only or BENCHMARKS
    if any(BENCHMARKS[name].uses_models for name in names):
        rig.models(EmbeddingSettings().model)
    for name in names:
        results[name] = run(name, options, folder)
        (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    failed = [name for name, result in results.items() if result.get("exit_status")]
    print(f"The output and the manifest are in {folder}" + (f". Failed: {', '.join(failed)}" if failed else ""))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
