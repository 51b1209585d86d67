"""`memvouch migrate`: moves the SQLite store into PostgreSQL."""

from msgspec.structs import replace

from memvouch.cli import stores
from memvouch.cli.errors import CommandError
from memvouch.cli.porting import outputs
from memvouch.cli.verbs.printing import counted, print_json
from memvouch.receipts.checkpoints import Witness
from memvouch.settings import Settings
from memvouch.settings.loading import SQLITE


def migrate(settings: Settings, file: str | None, *, as_json: bool) -> None:
    if not stores.is_postgres(settings):
        raise CommandError("name the database to move to: --database postgresql://user@host/name")
    address, old = stores.address(settings), replace(settings, database=f"{SQLITE}{file}" if file else "")
    if not (path := stores.database_path(old)).is_file():
        raise CommandError(f"there is no store at {path}; --from names another file, and --data another directory")
    from memvouch.store.postgres import moving

    witness = stores.open_witness(old)
    with outputs.progress() as progress:
        task = progress.add_task("", total=None)
        moved = moving.move(
            path,
            address,
            is_copy=witness.read() is None,
            on_table=lambda name: progress.update(task, description=f"moving {name}"),
        )
    _hand_over(witness, stores.open_witness(settings))
    if as_json:
        print_json({"from": str(path), "to": str(address), "moved_before": moved.earlier, "rows": moved.rows})
        return
    if moved.earlier:
        print(f"{path} has been moved to {address} already. Nothing was changed.")
    else:
        held = ", ".join(counted(moved.rows[f"{name}s"], name) for name in ("scope", "source", "edit", "receipt"))
        print(f"Moved {counted(sum(moved.rows.values()), 'row')} to {address} ({held}), and read each back.")
        print("Serve with this --database and the same data directory, which holds the signing key.")
    print(f"Erasures there will not reach {path}. Delete it once you no longer need it.")


def _hand_over(old: Witness, new: Witness) -> None:
    """The log goes on in PostgreSQL. Without its witness the file is a copy, and forks if it is ever served again."""
    if (checkpoint := old.read()) is None:
        return
    with outputs.failing(new.path):
        if not new.read():
            new.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            new.prepare()
            new.write(checkpoint.strip())
        old.path.unlink()
