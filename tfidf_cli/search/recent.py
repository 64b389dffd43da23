"""The runs of the texts that were last skimmed, since many queries have the same long hits."""

from tfidf_cli.store.text import StoredText
from tfidf_cli.text.runs import Runs, runs_of


class RecentRuns:
    """It keeps the texts' files mapped, so it must not outlive their snapshot."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self.cached_bytes = most_bytes, 0
        self._runs: dict[StoredText, Runs] = {}  # the most recently used comes last

    def of(self, text: StoredText) -> Runs:
        if (runs := self._runs.pop(text, None)) is None:
            runs = runs_of(text.read().decode())
            self.cached_bytes += runs.nbytes
        self._runs[text] = runs
        while self.cached_bytes > self._most_bytes:
            self.cached_bytes -= self._runs.pop(next(iter(self._runs))).nbytes
        return runs
