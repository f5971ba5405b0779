"""Taking a student's files into the gradebook. Older work never replaces newer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .. import HomeworkError
from ..downloads.choice import Choice, choose
from ..downloads.layouts import names_nobody
from ..downloads.submissions import Submission
from ..masters.outline import Outline, find_work, outlines_folder, released_outlines
from ..notebook import digest, read_notebook
from .gradebook import ABSENT, Gradebook, Record, Upload
from .register import Register

# A zip rounds its times to two seconds.
_ZIP_SECONDS = 2


@dataclass(frozen=True)
class Arrival:
    """A submission, its student's label, and that of a partner who handed it in."""

    label: str
    submission: Submission
    partner: str


class Intake:
    """With `replacing`, the instructor has asked for these files to count."""

    def __init__(
        self, book: Gradebook, outline: Outline, course: Path, replacing: bool
    ) -> None:
        self._book, self._outline, self._course = book, outline, course
        self._outlines = list(released_outlines(outlines_folder(course)).values())
        self._replacing = replacing

    def register(
        self, submissions: Sequence[Submission]
    ) -> tuple[list[Arrival], set[str]]:
        """Return the submissions with their labels, and the labels of the class."""
        register = Register(self._book.briefs(), self._book.roster)
        owners = [submission.owner for submission in submissions]
        labels = dict(zip(owners, register.labels(owners), strict=True))
        arrivals = []
        for submission in submissions:
            leads = {entry.owners[0] for entry in submission.files.values()}
            partner = (
                labels[leads.pop()] if leads and submission.owner not in leads else ""
            )
            arrivals.append(Arrival(labels[submission.owner], submission, partner))
        return arrivals, {*labels.values(), *register.records}

    def receive(self, arrival: Arrival, earlier: Record | None) -> Record:
        """Return a student's record with what has arrived. Nothing is run here."""
        owner = arrival.submission.owner
        record = earlier or Record(arrival.label, owner.name, "", fault=ABSENT)
        record = replace(record, partner=arrival.partner, kept="")
        if owner.id or not earlier:
            record.name, record.id = owner.name, owner.id
            record.system, record.email = owner.system, owner.email
        if arrival.partner:
            return record

        files = arrival.submission.files
        choice = choose(files, self._outline, self._outlines, self._course)
        others = {n: self._book.keep(f.read(), n) for n, f in choice.others.items()}
        upload = _upload(choice, arrival.submission)
        if not choice.notebook:
            self._add_others(record, others)
            if record.fault:
                record.fault, record.upload = choice.fault, upload
            elif any(".ipynb" in file.parts[-1] for file in files) or not others:
                record.kept = f"kept the earlier result, because {choice.fault}"
            return record

        data, name = choice.notebook.read(), "/".join(choice.notebook.parts)
        upload.stored = self._book.keep(data, ".ipynb")
        is_same = not record.fault and self._is_same_work(record, upload, data)
        if not (record.fault or is_same or self._replacing):
            if names_nobody(owner.name, self._outline.name):
                raise HomeworkError(
                    f"{name} names no student, and another file of that name has been "
                    "graded. Say whose it is with --student"
                )
            record.kept = _reason_to_keep(record, upload, name)
        self._add_others(record, others, are_older=bool(record.kept))
        if upload.stored not in record.seen:
            record.seen = [*record.seen, upload.stored]
        if upload.system == "canvas":
            # Canvas takes feedback only under the number of one of its own uploads.
            record.upload = replace(record.upload, prefix=upload.prefix)
        if record.kept or upload.stored == record.upload.stored:
            return record
        upload.prefix = upload.prefix or record.upload.prefix
        record.resubmitted |= not (record.fault or is_same)
        return replace(
            record, fault="", file=name, file_notes=choice.notes, upload=upload
        )

    def _add_others(
        self, record: Record, others: dict[str, str], are_older: bool = False
    ) -> None:
        """Keep all other files on view. Of two with one name, the later keeps it."""
        kept = dict(record.others)
        for name, stored in others.items():
            if stored in kept.values():
                continue
            if name in kept:
                if not are_older:
                    kept[name], stored = stored, kept[name]
                name = f"earlier version {len(kept)} of {name}"
            kept[name] = stored
        record.others = kept

    def _is_same_work(self, record: Record, upload: Upload, data: bytes) -> bool:
        if record.upload.stored:
            return record.upload.stored == upload.stored
        # Format 1 kept the cells, and not the file.
        work = find_work(read_notebook(data).cells, self._outline)
        texts = [digest(item.cell.source) for item in work if not item.is_given]
        return texts == [digest(cell.source) for cell in record.cells]


def _upload(choice: Choice, submission: Submission) -> Upload:
    entry, system = choice.entry, submission.owner.system
    return Upload(
        system=system,
        order=entry.order,
        modified=choice.notebook.modified if choice.notebook else 0,
        late=entry.late,
        alone=submission.alone,
        prefix=entry.prefix if system == "canvas" else "",
    )


def _reason_to_keep(record: Record, new: Upload, name: str) -> str:
    """Return why a different notebook does not replace the one that counts, or ""."""
    old = record.upload
    if new.stored in record.seen:
        why = "was here before"
    elif old.order and new.order and old.system == new.system:
        why = "is older" if new.order < old.order else ""
    elif new.modified < old.modified - _ZIP_SECONDS:
        why = "has an older date"
    else:
        # A class's download is dated when it was made, whatever the age of the work.
        came_late = old.alone and len(record.seen) == 1
        is_unknown = record.resubmitted and not old.stored
        why = "may be older" if not new.alone and (came_late or is_unknown) else ""
    return why and f"kept {record.file}, since {name} {why} (--replace overrules this)"
