"""Which tests run on which store."""

import sqlite3
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from memvouch.settings import loading

# The beginnings of test ids.
ON_BOTH = (
    "tests/store/test_store.py",
    "tests/memory/test_retention.py::test_a_fold_that_is_committed_during_a_pass",
    "tests/surfaces/test_documents.py::test_listing_renaming_and_partitions",
    "tests/gateway/test_degraded.py::test_spooled_receipts_are_written_at_shutdown",
)
# Those that need SQLite's files, besides any with the mark `sqlite` and any that open such a file.
SQLITE_ONLY = (
    "tests/cli/agents/test_wrap.py::test_a_proxy_that_was_started_by_hand",
    "tests/cli/agents/test_wrap.py::test_doctor_looks_for_memory",
    "tests/cli/agents/test_wrap.py::test_doctor_names_each_fault",
    "tests/cli/test_bars.py::test_no_bar_is_drawn_through_an_export",
    "tests/cli/test_documents.py::test_sync_follows_the_folder",
    "tests/cli/test_migrating.py",
    "tests/cli/test_receipts.py::test_a_locale_that_has_only_ascii",
    "tests/cli/test_receipts.py::test_a_missing_store",
    "tests/cli/test_serve.py::test_a_damaged_file_is_named_once[memvouch.db",
    "tests/cli/test_signals.py::test_a_command_that_is_ended_leaves_no_copy",
    "tests/cli/test_signals.py::test_a_hangup_that_is_to_be_ignored",
    "tests/cli/test_verbs.py::test_a_terminal_confirms",
    "tests/cli/test_verbs.py::test_bad_input_gets_one_line",
    "tests/store/test_database.py",
    "tests/store/test_formats.py",
    "tests/store/test_remnants.py",
    "tests/store/test_shelves.py",
    "tests/cli/porting/test_backup.py",
    "tests/cli/ledger/test_store.py",
    "tests/console/test_browser.py",
    "tests/gateway/test_disk_faults.py",
    "tests/surfaces/test_ledger.py::test_checkpoints_come_unasked",
    "tests/memory/test_erasure.py::test_a_restored_database",
    "tests/memory/test_erasure_faults.py::test_a_crash_after_any_step",
    "tests/memory/test_erasure_faults.py::test_a_restored_store",
    "tests/memory/test_erasure_faults.py::test_nothing_is_signed_while_a_reader",
)


def runs_on_both(node):
    return node.nodeid.startswith(ON_BOTH) and not needs_sqlite(node)


def needs_sqlite(node):
    return node.nodeid.startswith(SQLITE_ONLY) or node.get_closest_marker("sqlite") is not None


@contextmanager
def on_postgres(new_database):
    """Gives each data directory a database of its own in the place of its file."""
    url_of, load, connect = cache(lambda data: new_database()), loading.load, sqlite3.connect

    def loaded(*arguments):
        settings = load(*arguments)
        return settings if settings.database else replace(settings, database=url_of(Path(settings.data)))

    def connected(file, *arguments, **more):
        if str(file).endswith("memvouch.db"):
            pytest.skip("it opens SQLite's file")
        return connect(file, *arguments, **more)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "load", loaded)
        patch.setattr(sqlite3, "connect", connected)
        yield url_of
