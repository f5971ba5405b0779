"""The masters, the versions that students get, and the outlines of those."""
