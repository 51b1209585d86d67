"""`memvouch remember`."""

from collections.abc import Sequence

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments
from memvouch.cli.verbs.access import Target
from memvouch.cli.verbs.printing import print_json
from memvouch.evidence.sources import Status
from memvouch.memory.service import Note, NothingToSaveError
from memvouch.settings import Settings
from memvouch.surfaces import shapes

_LONGEST_TOPIC = 200


async def remember(
    settings: Settings,
    target: Target,
    words: Sequence[str],
    encoding: str | None,
    topic: str | None,
    observed_at: str | None,
    forget_after: str | None,
) -> None:
    if topic is not None and not 0 < len(topic := arguments.text(topic)) <= _LONGEST_TOPIC:
        raise CommandError(f"--topic must have 1 to {_LONGEST_TOPIC} characters")
    said, until = arguments.moment("--observed-at", observed_at), arguments.moment("--forget-after", forget_after)
    text = arguments.piped(encoding) if list(words) in ([], ["-"]) else arguments.text(" ".join(words))
    if not text.strip():
        raise CommandError("the note is empty")
    async with access.opened(settings, target, creates=True) as own:
        note = Note(text=text, topic=topic, observed_at=said, forget_after=until, private_to=own.private_to)
        try:
            source = await own.memory.remember(own.partition, note)
        except NothingToSaveError as error:
            raise CommandError(str(error)) from None
    if target.as_json:
        print_json(shapes.saved(source))
    else:
        print(f"Saved as {source.id}{', with parts masked' * (source.status is Status.MASKED)}.")
