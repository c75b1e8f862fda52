"""How failures are put to the user. An edit here reruns no job, so keep results out of it."""

import errno
import traceback

NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FULL_DISK = (
    "Error: The disk is full, or your quota is used up. Free some space and run the same command "
    "again: it goes on from what is already stored."
)


class UserError(Exception):
    """A problem that the user can fix. Its message is shown alone, without a traceback."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def is_full_disk(error: BaseException | None) -> bool:
    """Whether a lack of space caused the error, however a library has wrapped it."""
    if error is None:
        return False
    return getattr(error, "errno", None) in NO_SPACE or is_full_disk(error.__context__)


def explain(error: Exception) -> str:
    if is_full_disk(error):
        return FULL_DISK
    if isinstance(error, UserError):
        return f"Error: {error}"
    return "".join(traceback.format_exception(error))
