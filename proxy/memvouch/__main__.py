"""Where the `memvouch` command begins. The commands themselves are in `cli`."""

import gc
import shutil
import sys
from pathlib import Path

from memvouch.cli import signals, streams

# Narrower terminals get other line breaks.
_FULL_WIDTH = 80
_NEW_OBJECTS_A_COLLECTION = 50_000


def main() -> None:
    signals.end_at_ctrl_c()
    streams.open_missing()
    arguments = sys.argv[1:]
    if arguments in (["--help"], ["-h"]) and shutil.get_terminal_size().columns >= _FULL_WIDTH:
        # What typer prints, kept by `make help-text`: importing typer takes several times as long as the rest.
        with streams.delivered():
            print((Path(__file__).parent / "cli" / "help.txt").read_text("utf-8"), end="")
        return
    # Most of a command's time goes into imports, whose objects the usual 700 would have searched again and again.
    gc.set_threshold(_NEW_OBJECTS_A_COLLECTION)
    from memvouch.memory import loaders

    with loaders.abandoned_at_exit(), streams.delivered():
        from memvouch.cli.main import app_for

        app_for(arguments)(prog_name="memvouch")


if __name__ == "__main__":
    main()
