"""Grading a class's notebooks. Start at `batch.py`.

Three kinds of process take part. The grader holds the right answers and runs no student code. Each
`server` holds the imports and nothing else. Each submission runs in a confined fork of a server.
"""
