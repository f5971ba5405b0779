"""``homework grade``: a class's submissions in, a gradebook and feedback out."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace

from tqdm import tqdm

from .. import HomeworkError
from ..downloads.choice import choose
from ..downloads.submissions import Submission
from ..marking.gradebook import Gradebook, Record
from ..marking.reports import Summary, read_marks, write_reports
from ..masters.master import Master
from ..masters.outline import Outline, find_work
from ..notebook import Unreadable, read_cells
from .sandbox import Sandbox
from .scoring import master_digest, score, work_digest


@dataclass
class Batch:
    """One run of the command. With `again`, no stored result is taken as current."""

    master: Master
    course: list[Outline]
    gradebook: Gradebook
    sandbox: Sandbox
    again: bool
    cancel: threading.Event = field(default_factory=threading.Event)
    _trial: threading.Lock = field(default_factory=threading.Lock)
    _master_passed: bool = False

    def run(self, submissions: list[Submission], jobs: int) -> Summary:
        labels = self.gradebook.labels(submissions)
        # A slip in the marks should be reported now, not after the class has run.
        students = {*labels, *(record.student for record in self.gradebook.records())}
        read_marks(self.gradebook, self.master, students)
        self.gradebook.save_header()

        with ThreadPoolExecutor(jobs) as pool:
            try:
                pairs = zip(labels, submissions, strict=True)
                tasks = [pool.submit(self._grade, *pair) for pair in pairs]
                done = as_completed(tasks)
                for task in tqdm(done, "Grading", len(tasks), unit="student"):
                    task.result()
            finally:
                self.cancel.set()
                pool.shutdown(cancel_futures=True)
        return write_reports(self.gradebook, self.master)

    def _grade(self, label: str, submission: Submission) -> None:
        earlier = self.gradebook.find(label)
        number = submission.id or (earlier.id if earlier else "")
        record = Record(label, submission.name, number)
        if earlier and earlier.fault:
            earlier = None
        try:
            choice = choose(submission.files, self.master.outline, self.course)
        except Unreadable as fault:
            if earlier:
                note = f"kept the earlier result, because {fault}"
                self.gradebook.save(replace(earlier, file_notes=[note]))
            else:
                self.gradebook.save(replace(record, fault=str(fault)))
            return

        record.file, record.file_notes = choice.file, choice.notes
        record.work_digest = work_digest(choice.work)
        record.master_digest = master_digest(self.master)
        record.limits = f"{self.sandbox.seconds:g} s, {self.sandbox.megabytes} MB"
        if earlier:
            changed = earlier.work_digest != record.work_digest
            record.resubmitted = earlier.resubmitted or changed
        if earlier and not self.again and _inputs(earlier) == _inputs(record):
            record.results, record.cells = earlier.results, earlier.cells
            record.run_notes = earlier.run_notes
        else:
            self._try_master()
            record = score(record, choice.work, self.master, self.sandbox, self.cancel)
        self.gradebook.save(record)

    def _try_master(self) -> None:
        """Make sure, once, that a broken test or machine will not zero the class."""
        with self._trial:
            if not self._master_passed:
                _require_full_marks(self.master, self.sandbox, self.cancel)
                self._master_passed = True


def _inputs(record: Record) -> tuple[str, str, str]:
    return record.work_digest, record.master_digest, record.limits


def _require_full_marks(
    master: Master, sandbox: Sandbox, cancel: threading.Event
) -> None:
    path = master.path
    work = find_work(read_cells(path.read_bytes()), master.outline)
    record = score(Record("", "", ""), work, master, sandbox, cancel)
    for name, question in master.questions.items():
        result = record.results[name]
        if question.tests and result.score != question.points:
            reasons = result.messages or record.run_notes or ["a hidden test fails"]
            raise HomeworkError(
                f"nobody was graded, because the master {path} loses marks "
                f"on {name}: {reasons[0]}"
            )
