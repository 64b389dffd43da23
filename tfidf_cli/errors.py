"""Errors that a user can act on. Each message names the cause and the next step."""


class TfidfError(Exception):
    """The base of every error that this package raises on purpose."""


class UsageError(TfidfError, ValueError):
    """An option, query or name is not valid."""


class InputError(TfidfError):
    """A file or folder cannot be used."""


class UnreadableError(InputError):
    """A file's content cannot be turned into text. `index` skips the file, and says why."""


class NoIndexError(TfidfError):
    """There is no index at the path."""


class DamagedIndexError(TfidfError):
    """A file of the index is missing, or is not what was written."""


class StalePostingsError(DamagedIndexError):
    """The postings are damaged or outdated, and can be rebuilt from the stored text."""


class BusyError(TfidfError):
    """Another process is updating the index."""
