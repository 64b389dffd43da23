"""`Index`, the Python API. Every command is a thin shell over one of its methods.

What a search does not need is imported where it is used: start-up is most of a search's time.
"""

from tfidf_cli.api.building import Building
from tfidf_cli.api.searching import Searching
from tfidf_cli.api.studying import Studying


class Index(Building, Searching, Studying):
    """An index in a folder, which `add` creates. Each call sees the latest committed update."""
