"""The two ways in which an analysis ends without a result."""


class InputError(ValueError):
    """The input cannot give a trustworthy result. The message names the cause and the remedy, in whole sentences."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work."""
