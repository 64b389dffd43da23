"""A retriever for LangChain."""

from typing import TYPE_CHECKING, Any

from tfidf_cli.api import Index
from tfidf_cli.extras import require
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
from pydantic import ConfigDict, Field, field_validator

_SEARCH_OPTIONS = ("k", "where", "rerank", "rerank_model", "rerank_depth")


class TfidfRetriever(BaseRetriever):
    """Each document has a hit's whole text, so index long files with `passages=True`.

    `index` is an `Index` or its folder. The other attributes go to `Index.search`, and so
    do the keywords of `invoke`. A question is plain text.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    index: Index
    k: int = 4
    where: Any = None
    rerank: bool = False
    rerank_model: Any = None
    rerank_depth: int | None = None
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    @field_validator("index", mode="before")
    @classmethod
    def _opened(cls, index: Any) -> Index:
        return index if isinstance(index, Index) else Index(index)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        usual: dict[str, Any] = {name: getattr(self, name) for name in _SEARCH_OPTIONS} | {
            "plain": True,
            "full_text": True,
        }
        options.pop("verbose", None)  # LangChain's own
        return list(
            map(_document, self.index.search(query, **usual | self.search_kwargs | options))
        )

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        """The inherited one would drop the keywords."""
        search = self._get_relevant_documents
        return await run_in_executor(
            None, search, query, run_manager=run_manager.get_sync(), **options
        )


def _document(hit: Hit) -> Document:
    """Fields and places are also at the top level, where LangChain's other parts look for them."""
    location = as_json(hit.location)
    own = {
        "id": hit.id,
        "title": hit.title,
        "source": hit.path or hit.id,
        "path": hit.path,
        "score": hit.score,
    }
    metadata = hit.fields | location | own | {"fields": hit.fields, "location": location}
    return Document(hit.text or "", id=hit.id, metadata=metadata)
