"""Text that came from a student, made fit to print."""

import re

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Without the characters that steer a terminal, or that XML or UTF-8 cannot hold."""
    return UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))
