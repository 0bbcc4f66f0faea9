"""The one kind of error that is meant for users."""


class NsadError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if known, the fix."""
