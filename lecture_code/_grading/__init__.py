"""The ``homework`` command, in a folder for each stage of a homework's life.

``homework check`` needs only `notebook`, `masters.outline` and `running.check` with
its imports. The rest serves the instructor, and needs the extra ``grading``.
"""


class HomeworkError(Exception):
    """A fault that the user can mend, with a message that says how, or several."""
