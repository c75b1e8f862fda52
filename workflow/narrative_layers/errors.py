"""How failures are put to the user. An edit here reruns no job, so keep results out of it."""

import errno
import sys
import traceback
from collections.abc import Collection
from types import TracebackType

NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)
FULL_DISK = (
    "Error: The disk is full, or your quota is used up. Free some space and run the same command "
    "again: it goes on from what is already stored."
)
INTERRUPTED = "Interrupted. The same command goes on from here."


class UserError(Exception):
    """A problem that the user can fix. Its message is shown alone, without a traceback."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _system_error(error: BaseException | None, numbers: Collection[int]) -> OSError | None:
    """The cause of an error, if it has one of these numbers, however a library has wrapped it."""
    if error is None or (isinstance(error, OSError) and error.errno in numbers):
        return error
    return _system_error(error.__context__, numbers)


def is_full_disk(error: Exception) -> bool:
    return bool(_system_error(error, NO_SPACE))


def advice_for(error: Exception) -> str | None:
    """The message for a problem that the user can fix. None for a fault of ours."""
    if is_full_disk(error):
        return FULL_DISK
    if isinstance(error, UserError):
        return f"Error: {error}"
    if (refusal := _system_error(error, _NOT_ALLOWED)) and refusal.filename:
        return (
            f"Error: {refusal.strerror}: {refusal.filename}. Change the permissions there, or work "
            "in another folder. The setting `store` moves the stored replies and vectors."
        )
    return None


def explain(error: Exception) -> str:
    return advice_for(error) or "".join(traceback.format_exception(error))


def explain_interrupts() -> None:
    """Snakemake catches Ctrl-C only once jobs run. Before that, Python would print a traceback."""
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if kind is KeyboardInterrupt:
            print(INTERRUPTED, file=sys.stderr)
        else:
            report(kind, error, trace)

    sys.excepthook = hook
