"""Running the notebooks of a gradebook whose results are out of date."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace

from tqdm import tqdm

from .. import HomeworkError
from ..marking.gradebook import Gradebook, Record
from ..marking.intake import Arrival, Intake
from ..masters.master import Master
from ..masters.outline import find_work
from ..notebook import read_notebook
from .sandbox import Sandbox
from .scoring import master_digest, score


@dataclass
class Batch:
    """One run of the command. With `again`, no stored result is taken as current."""

    master: Master
    gradebook: Gradebook
    intake: Intake
    sandbox: Sandbox
    again: bool
    cancel: threading.Event = field(default_factory=threading.Event)
    _trial: threading.Lock = field(default_factory=threading.Lock)
    _master_passed: bool = False

    def run(self, arrivals: Sequence[Arrival], jobs: int) -> None:
        """Take in what has arrived, and bring everybody's results up to date."""
        students: dict[str, Arrival | None] = {each.label: each for each in arrivals}
        for record in self.gradebook.records():
            students.setdefault(record.student, None)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                tasks = [pool.submit(self._grade, *pair) for pair in students.items()]
                done = as_completed(tasks)
                for task in tqdm(done, "Grading", len(tasks), unit="student"):
                    task.result()
            finally:
                self.cancel.set()
                pool.shutdown(cancel_futures=True)

    def _grade(self, label: str, arrival: Arrival | None) -> None:
        record = self.gradebook.find(label)
        record = self.intake.receive(arrival, record) if arrival else record
        assert record
        if record.upload.stored and not record.fault:
            record = self._up_to_date(record, is_new=arrival is not None)
        self.gradebook.save(record)

    def _up_to_date(self, record: Record, is_new: bool) -> Record:
        limits = f"{self.sandbox.seconds:g} s, {self.sandbox.megabytes} MB"
        # Limits that were raised for one student hold until that student comes again.
        if (
            not self.again
            and record.master_digest == master_digest(self.master)
            and record.work_digest == record.upload.stored
            and (record.limits == limits or not is_new)
        ):
            return record
        self._try_master()
        notebook = read_notebook(self.gradebook.file(record.upload.stored).read_bytes())
        work = find_work(notebook.cells, self.master.outline)
        return replace(
            score(record, work, self.master, self.sandbox, self.cancel),
            reworded=self.master.outline.reworded_in(notebook.cells),
            work_digest=record.upload.stored,
            master_digest=master_digest(self.master),
            limits=limits,
        )

    def _try_master(self) -> None:
        """Make sure, once, that a broken test or machine will not zero the class."""
        with self._trial:
            if not self._master_passed:
                _require_full_marks(self.master, self.sandbox, self.cancel)
                self._master_passed = True


def _require_full_marks(
    master: Master, sandbox: Sandbox, cancel: threading.Event
) -> None:
    path = master.path
    work = find_work(read_notebook(path.read_bytes()).cells, master.outline)
    record = score(Record("", "", ""), work, master, sandbox, cancel)
    for name, question in master.questions.items():
        result = record.results[name]
        if question.tests and result.score != question.points:
            reasons = result.messages or record.run_notes or ["a hidden test fails"]
            raise HomeworkError(
                f"nobody was graded, because the master {path} loses marks "
                f"on {name}: {reasons[0]}"
            )
