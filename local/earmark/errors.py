"""The one exception that users see."""


class InputError(Exception):
    """Something that the user can put right. The message names the file, the cause and the cure."""
