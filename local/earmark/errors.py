"""The exceptions that users see."""


class InputError(Exception):
    """Something that the user can put right. The message names the file, the cause and the cure."""


class TooLongError(InputError):
    """A recording is over the limit."""


class NoColumnError(InputError):
    """A table lacks a column that it needs."""


class DivergedError(InputError):
    """Training could not give a model under these settings."""
