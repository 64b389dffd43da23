"""A retriever for LangChain."""

from typing import TYPE_CHECKING, Any, Unpack

from tfidf_cli.api import Index, View
from tfidf_cli.errors import require
from tfidf_cli.options import PathLike, SearchOptions, settings_of, with_defaults
from tfidf_cli.results import Hit, as_json

if not TYPE_CHECKING:
    require("langchain_core", "langchain")

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import run_in_executor
from pydantic import ConfigDict, Field, create_model, field_validator


class _RetrieverOptions(SearchOptions, total=False):
    """A search's options, and those that every LangChain retriever takes."""

    k: int
    search_kwargs: dict[str, Any]
    name: str | None
    tags: list[str] | None
    metadata: dict[str, Any] | None


if TYPE_CHECKING:
    _WithOptions = BaseRetriever
else:
    # Each option is a true field, since `configurable_fields` would drop any other, even a filter.
    _DEFAULTS = with_defaults(SearchOptions, {"plain": True, "full_text": True})
    _FIELDS = {name: (Any, default) for name, default in _DEFAULTS.items()}
    _WithOptions = create_model("_WithOptions", __base__=BaseRetriever, **_FIELDS)


class TfidfRetriever(_WithOptions):
    """Each document has a hit's whole text, and its best passage in `metadata["passage"]`.

    `index` is an `Index`, a view or a folder. The other keywords and `search_kwargs` go to
    `Index.search`, and so do the keywords of `invoke`, whose filters can only narrow. `scheme`
    and `terms` belong in `search_kwargs`. A question is plain text.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    index: View
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    if TYPE_CHECKING:

        def __init__(
            self, *, index: View | PathLike, **options: Unpack[_RetrieverOptions]
        ) -> None: ...

    @field_validator("index", mode="before")
    @classmethod
    def _opened(cls, index: Any) -> View:
        return index if isinstance(index, View) else Index(index)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        defaults: dict[str, Any] = {"k": self.k}
        fields = {name: getattr(self, name) for name in settings_of(SearchOptions)}
        source = self.index
        for given in (fields, self.search_kwargs):
            defaults |= given
            where, within = defaults.pop("where", None), defaults.pop("within", None)
            if where is not None or within is not None:
                source = source.view(where=where, within=within)
        options.pop("verbose", None)  # meant for LangChain, not for the search
        return list(map(_document, source.search(query, **defaults | options)))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        """Search in a thread, passing on the keywords that the inherited method would drop."""
        search = self._get_relevant_documents
        return await run_in_executor(
            None, search, query, run_manager=run_manager.get_sync(), **options
        )


def _document(hit: Hit) -> Document:
    """Convert a hit. Its fields and location are also top-level metadata, as LangChain expects."""
    location = as_json(hit.location)
    standard = {
        "id": hit.id,
        "title": hit.title,
        "source": hit.path or hit.id,
        "path": hit.path,
        "score": hit.score,
        "passage": hit.passage.text if hit.passage else "",
    }
    metadata = hit.fields | location | standard | {"fields": hit.fields, "location": location}
    return Document(hit.text or "", id=hit.id, metadata=metadata)
