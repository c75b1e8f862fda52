"""The one exception that users are meant to read, and how it quotes another."""


class UserError(Exception):
    """A problem that the user can fix. Its message is shown alone, without a traceback."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
