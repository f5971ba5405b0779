"""Marks on their way out: to Canvas, to Moodle, and into a term's totals."""
