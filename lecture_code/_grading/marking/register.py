"""Who is who: what each student is called in the sheets, and on the roster."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from .. import HomeworkError
from ..downloads.layouts import Owner
from ..downloads.roster import Person, find, is_alike
from .gradebook import ABSENT, Record


class Register:
    """The students with a record, and then those of the roster who have none.

    `people` gives the roster's entry for a label. A label never changes.
    """

    def __init__(self, records: Sequence[Record], roster: Sequence[Person]) -> None:
        self._roster = roster
        self.records = {record.student: record for record in records}
        self.people = _links(records, roster)
        names, linked = Counter(p.name for p in roster), set(self.people.values())
        for person in (person for person in roster if person not in linked):
            label = person.name
            if names[label] > 1 or label in self.records:
                label = _full_label(person)
            if label not in self.records:
                self.people[label] = person
                self.records[label] = Record(
                    label,
                    person.name,
                    person.id,
                    fault=ABSENT,
                    system=person.system,
                    email=person.email,
                )

    def labels(self, owners: Sequence[Owner]) -> list[str]:
        """Return the label of each owner in a download, new or known."""
        names = Counter(owner.name for owner in owners)
        labels = []
        for owner in owners:
            is_taken = names[owner.name] > 1 or owner.name in self.records
            new = _full_label(owner) if is_taken else owner.name
            labels.append(self._known(owner, names[owner.name] > 1) or new)
        if twice := [label for label, count in Counter(labels).items() if count > 1]:
            raise HomeworkError(
                f"two submissions may both be {twice[0]}'s; "
                "take one out, and grade it afterwards with --student"
            )
        return labels

    def _known(self, owner: Owner, has_namesake: bool) -> str:
        for label, record in self.records.items():
            if _is_same(owner, record.owner):
                return label
        possible = {
            label: record
            for label, record in self.records.items()
            if not _are_different(owner, record.owner)
        }
        if owner.name in possible and not has_namesake:
            return owner.name
        if listed := find(owner, self._roster):
            found = [label for label in possible if self.people.get(label) in listed]
        else:
            # A file that came by email has no number, and Canvas respells names.
            found = [
                label
                for label, record in possible.items()
                if bool(owner.id) != bool(record.id)
                and is_alike(owner.name, record.name)
                and not has_namesake
            ]
        if len(found) > 1 and not owner.id:
            raise HomeworkError(
                f"{owner.name} may be {' or '.join(found)}; "
                "grade that work by itself, and give one of these as --student"
            )
        return found[0] if len(found) == 1 else ""


def _is_same(first: Owner, second: Owner) -> bool:
    if first.id and first.system and first.system == second.system:
        return first.id == second.id
    return (first.name, first.id, first.email) == (second.name, second.id, second.email)


def _are_different(first: Owner, second: Owner) -> bool:
    # A record of format 1 does not say which system its number is from.
    numbers = first.id and second.id and second.system in (first.system, "")
    emails = {first.email.casefold(), second.email.casefold()} - {""}
    return bool(numbers and first.id != second.id) or len(emails) > 1


def _links(records: Sequence[Record], roster: Sequence[Person]) -> dict[str, Person]:
    """Match records to the roster, wherever that leaves no doubt."""
    labelled = {_full_label(person): person for person in roster}
    claims = defaultdict(list)
    for record in records:
        found = find(record.owner, roster)
        if len(found) != 1 and record.student in labelled:
            found = [labelled[record.student]]
        if len(found) == 1:
            claims[found[0]].append(record)
    links = {}
    for person, rivals in claims.items():
        numbered = [record for record in rivals if record.id and record.id == person.id]
        if len(best := numbered or rivals) == 1:
            links[best[0].student] = person
    return links


def _full_label(person: Person | Owner) -> str:
    aliases = person.aliases if isinstance(person, Person) else ()
    detail = next(filter(None, [person.id, person.email, *aliases]), "")
    return f"{person.name} ({detail})" if detail else person.name
