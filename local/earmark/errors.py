"""The exceptions that users see."""


class InputError(Exception):
    """Something that the user can put right. The message names the file, the cause and the cure."""


class TooLongError(InputError):
    """A recording is over the limit."""


class DivergedError(InputError):
    """Training could not give a model under these settings."""
