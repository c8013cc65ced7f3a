"""What the kernel stops a submission from doing. It needs Linux, which `available` checks."""

import contextlib
import ctypes
import errno
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

FIRST_ABI_WITH_TCP = 4  # Linux 6.7
SYSTEM = ["/usr", "/lib", "/lib64", "/bin", "/etc/ld.so.cache", "/etc/localtime", "/dev/urandom"]
# Landlock sees neither UDP, Multipath TCP and TCP Fast Open, nor a change to a file's mode or times.
FORBIDDEN_CALLS = ["socket", "io_uring_setup", "chmod", "fchmod", "fchmodat", "fchmodat2", "utimensat"]
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
CAPABILITY_VERSION_3 = 0x20080522


def available() -> bool:
    if sys.platform != "linux":
        return False
    import landlockpy

    with contextlib.suppress(
        OSError, RuntimeError
    ):  # a container may forbid the question, or lack libseccomp
        importlib.import_module("pyseccomp")
        return landlockpy.abi_version() >= FIRST_ABI_WITH_TCP
    return False


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc("prctl", option, ctypes.c_ulong(value), 0, 0, 0)


def readable(private: Sequence[Path]) -> list[Path]:
    """Python's and the system's files, less any `private` path that lies among them."""
    return [path for root in _roots() for path in _around(root, private)]


def confine(folder: Path, readable: Sequence[Path]) -> None:
    """From now on, write only in `folder`, read only that and what is `readable`, and use no network."""
    import pyseccomp
    from landlockpy import AccessFS, Ruleset, Scope

    read = AccessFS.READ_FILE | AccessFS.EXECUTE
    make = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
    write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:  # no rule allows any port
        for root in filter(Path.is_dir, _roots()):  # importing needs to list them
            rules.allow_path(root, AccessFS.READ_DIR)
        for path in filter(Path.exists, readable):
            rules.allow_path(path, read)
        rules.allow_path(folder, read | AccessFS.READ_DIR | write | make)
        rules.allow_path(os.devnull, read | write)
        rules.restrict()
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in FORBIDDEN_CALLS:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:  # not all exist everywhere
            calls.add_rule(pyseccomp.ERRNO(errno.EACCES), name)
    calls.load()
    # Give up root's powers, if the grader has them: with them the limits could be raised again.
    _libc("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)())


def _roots() -> set[Path]:
    return {Path(root).resolve() for root in [*SYSTEM, sys.prefix, sys.base_prefix, *sys.path]}


def _around(path: Path, private: Sequence[Path]) -> Iterator[Path]:
    """`path` in as few pieces as leave out what is private. Landlock can allow, but not deny."""
    if path in private or path.is_symlink():
        return
    if path.is_dir() and any(secret.is_relative_to(path) for secret in private):
        for child in path.iterdir():
            yield from _around(child, private)
    else:
        yield path


def _libc(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name} failed")
