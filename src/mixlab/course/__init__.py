"""The course's exercises, and the checker that names a student's mistake. Start at `checker.py`."""
