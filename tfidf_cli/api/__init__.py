"""`Index` and `View`, the Python API.

What a search does not need is imported where it is used: start-up is most of a search's time.
"""

import os
from functools import partial

from tfidf_cli.api.building import Building
from tfidf_cli.api.inspecting import Inspecting
from tfidf_cli.api.searching import Searching
from tfidf_cli.api.studying import Studying
from tfidf_cli.arguments import scope_of
from tfidf_cli.options import Names, Where
from tfidf_cli.search.filters.scope import Scope


class View(Searching, Studying, Inspecting):
    """A read-only subset of an index's documents. No call on it reaches the other documents."""

    def view(self, *, where: Where | None = None, within: Names | None = None) -> View:
        """The documents that pass both filters, now and after every update.

        Globs match whole ids or paths exactly. Scores use the whole index's statistics.
        """
        return self._through(
            scope_of({"within": within, "where": where})._replace(exact_from=os.getcwd())
        )

    def _through(self, *scopes: Scope) -> View:
        view = View.__new__(View)
        vars(view).update(vars(self), _pool=self._pool.through(scopes))
        return view

    def __reduce__(self) -> tuple[object, ...]:
        whole = Index(self.path, read_only=self._read_only, cache_mb=self._cache_mb)
        return View._through, (whole, *self._pool.views)


class Index(Building, View):
    """An index in a folder, which `add` creates. Each call sees the latest committed update."""

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), read_only=self._read_only, cache_mb=self._cache_mb), (self.path,)
