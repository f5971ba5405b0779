"""The gradebook, and the marks that people give."""
