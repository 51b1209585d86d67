"""`memvouch import`: reads each file behind a progress bar, waits for the index, and sums up."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict
from rich.progress import Progress

from memvouch.cli import logs, stores
from memvouch.cli.logs import unpacking
from memvouch.cli.logs.recording import LogError, NoLogError
from memvouch.cli.porting import lines, outputs, reading, settling
from memvouch.cli.receipts import print_json
from memvouch.cli.verbs import access, printing
from memvouch.cli.verbs.printing import counted
from memvouch.gateway.options import DEFAULT_PARTITION
from memvouch.memory import transcribing
from memvouch.memory.capture import Origin
from memvouch.memory.importing import Importer, Tally
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory
from memvouch.memory.transcribing import Said
from memvouch.memory.withholding import Withholding
from memvouch.settings import Settings
from memvouch.store.transfers import Backlog, Parcel

_MOST_LISTED = 100
_MERGING = "it holds several partitions, which --partition would merge; export one of them, or leave the flag out"


class Asked(Struct, frozen=True, kw_only=True):
    partition: str | None
    upstream: str
    include_erased: bool
    vectors: bool
    as_json: bool


async def run(settings: Settings, paths: Sequence[str], asked: Asked) -> bool:
    """Whether everything could be read."""
    # A server may have been given another model, and two would undo each other's vectors.
    beside_server = stores.is_in_use(settings)
    embeds = asked.vectors and not beside_server
    target = access.Target(DEFAULT_PARTITION if asked.partition is None else asked.partition, asked.upstream)
    async with access.opened(settings, target, creates=True, searches=embeds) as opened:
        with outputs.progress() as progress:
            job = _Job(opened, asked, progress)
            try:
                for path in paths:
                    await job.take_path(path)
            finally:
                await job.record()
            left = await job.settle(embeds=embeds, server_embeds=asked.vectors and beside_server)
    (_print_json if asked.as_json else _print_words)(job, left)
    return not job.problem_count


class _Job:
    def __init__(self, opened: access.Access, asked: Asked, progress: Progress) -> None:
        self._opened, self._memory, self._asked, self._progress = opened, opened.memory, asked, progress
        self._task, self._importers = progress.add_task("reading", total=1), dict[str, Importer]()
        self.formats, self.problems, self.problem_count, self.undated = Counter[str](), list[dict[str, str]](), 0, 0
        self.no_model = ""

    @property
    def tally(self) -> Tally:
        tallies = [asdict(importer.tally) for importer in self._importers.values()]
        return Tally(*(sum(each[name] for each in tallies) for name in Tally.__struct_fields__))

    @property
    def partitions(self) -> list[str]:
        return sorted(self._importers)

    async def take_path(self, given: str) -> None:
        before, (is_folder, found) = self.formats.total() + self.problem_count, _files(given)
        for number, path in enumerate(found, 1):
            name = printing.line(str(path))
            self._progress.reset(self._task, total=1, description=f"{number}/{len(found)} {name[-40:]}")
            try:
                for member in unpacking.members(path):
                    await self._take_member(name, member, among_others=is_folder or bool(member.name))
            except LogError as error:
                self._problem(name, error)
        if self.formats.total() + self.problem_count == before:
            self._problem(printing.line(given), LogError("there is nothing to import in it"))

    async def _take_member(self, name: str, member: unpacking.Member, *, among_others: bool) -> None:
        name = f"{name}: {printing.line(member.name)}" if member.name else name
        try:
            format_, pieces = reading.read(member.stream)
            self.formats[format_] += 1
            await self._take_pieces(name, pieces, member.share)
        except LogError as error:
            # A folder or a zip may hold other JSON.
            if not (among_others and isinstance(error, NoLogError)):
                self._problem(name, error)

    async def _take_pieces(self, name: str, pieces: Iterator[reading.Piece], share: Callable[[], float]) -> None:
        begun, merges = dict[str | None, Importer](), self._asked.partition is not None

        async def importer(origin: str | None) -> Importer:
            if origin not in begun:
                if begun and merges:
                    raise LogError(_MERGING)
                begun[origin] = await self._importer(self._opened.partition if merges or not origin else origin)
                await begun[origin].begin_file(await self._memory.journal.find_scope(origin) if origin else None)
            return begun[origin]

        try:
            for piece in pieces:
                self._progress.update(self._task, completed=share())
                if isinstance(piece, reading.Exported):
                    await (await importer(piece.partition)).take(piece.parcel)
                elif isinstance(piece, reading.ExportedDocument):
                    await (await importer(piece.partition)).take_document(piece.record)
                elif isinstance(piece, list):
                    await self._take_conversation(await importer(None), piece)
                elif isinstance(piece, lines.Header):
                    if merges and piece.partitions > 1:
                        raise LogError(_MERGING)
                    for each in begun.values():
                        await each.flush()
                    begun = begun if merges else {}
                elif isinstance(piece, LogError):
                    self._problem(name, piece)
                else:
                    printing.remark(f"memvouch: {name}: {piece.text}")
        finally:
            for each in begun.values():
                await each.flush()

    async def _take_conversation(self, importer: Importer, messages: list[Said]) -> None:
        self.undated += sum(said.time is None and bool(said.item.parts) for said in messages)
        rules = Withholding.of(self._memory.settings, importer.scope.partition)
        origin = Origin(observed_at=time.time(), withholding=rules, private_to=self._opened.private_to)
        for source in await transcribing.transcribe(self._memory.store, importer.scope, messages, origin):
            await importer.take(Parcel(source))

    async def _importer(self, partition: str) -> Importer:
        if partition not in self._importers:
            scope = await self._memory.journal.scope(partition, SAVE_PATIENCE)
            was_empty = not await self._memory.store.index.holds_any(scope)
            made = Importer(self._memory, scope, was_empty=was_empty, include_erased=self._asked.include_erased)
            self._importers[partition] = made
        return self._importers[partition]

    def _problem(self, name: str, error: LogError) -> None:
        self.problem_count += 1
        if self.problem_count <= _MOST_LISTED:
            self.problems.append({"file": name, "problem": str(error)})
            printing.remark(f"memvouch: {name}: {error}")

    async def record(self) -> None:
        for importer in self._importers.values():
            if importer.tally.added:
                await self._memory.entries.record(importer.scope, "import", counters=asdict(importer.tally))

    async def settle(self, *, embeds: bool, server_embeds: bool) -> Backlog:
        memory, most = self._memory, 0
        scopes = [importer.scope for importer in self._importers.values()]
        self._progress.reset(self._task, total=1, description="indexing")

        def report(left: int) -> None:
            nonlocal most
            most = max(most, left)
            self._progress.update(self._task, total=most, completed=most - left)

        own = memory.settings.embeddings
        wanted = bool(own.model)
        if embeds and wanted and not own.base_url and await _lack_vectors(memory, self._importers.values()):
            self.no_model = memory.embeddings.load(offline=memory.settings.offline)
        left = await settling.settle(memory, scopes, report, server_embeds=server_embeds and wanted)
        return left if wanted else Backlog(left.index)


async def _lack_vectors(memory: Memory, importers: Iterable[Importer]) -> bool:
    return any([(await memory.store.transfers.backlog(each.scope)).vectors for each in importers])


def _files(given: str) -> tuple[bool, list[Path]]:
    # Unlike `Path.is_dir`, this is content with a name that is too long.
    is_folder = os.path.isdir(given)  # noqa: PTH112
    return is_folder, logs.under(Path(given)) if is_folder else [Path("/dev/stdin" if given == "-" else given)]


def _print_json(job: _Job, left: Backlog) -> None:
    counts = {"sources": job.tally, "undated": job.undated, "pending": left, "problem_count": job.problem_count}
    print_json({"files": job.formats, "partitions": job.partitions, **counts, "problems": job.problems})


def _print_words(job: _Job, left: Backlog) -> None:
    tally, partitions = job.tally, job.partitions
    if not job.formats:
        return
    where = f"partition {partitions[0]!r}" if len(partitions) == 1 else counted(len(partitions), "partition")
    read = ", ".join(counted(count, f"{name} file") for name, count in job.formats.items())
    print(f"Added {counted(tally.added, 'source')} to {where}, from {read}.")
    cause = f" ({job.no_model})" if job.no_model else ""
    for count, words in (
        (tally.present, "already there"),
        (tally.erased, "erased before, and skipped (--include-erased stores them under new ids)"),
        (tally.revived, "erased before, and stored again under new ids"),
        (tally.withheld, "kept out by the capture settings"),
        (job.undated, "without a date, and given that of the message before, or else today's"),
        (left.index, "not fully indexed; a server will finish that"),
        (left.vectors, f"found by words alone until a server with an embedding model makes their vectors{cause}"),
        (
            job.problem_count,
            "unreadable" + f"; the first {_MOST_LISTED} are named" * (job.problem_count > _MOST_LISTED),
        ),
    ):
        if count:
            print(f"  {count:,} {words}")
