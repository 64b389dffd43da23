import pytest

pytest.importorskip("langchain_tests")

from langchain_core.runnables import ConfigurableField
from langchain_tests.integration_tests import RetrieversIntegrationTests

from tfidf_cli import Index
from tfidf_cli.langchain import TfidfRetriever


class TestStandard(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _with_an_index(self, help_centre):
        self.folder = str(help_centre.path)

    @property
    def retriever_constructor(self):
        return TfidfRetriever

    @property
    def retriever_constructor_params(self):
        return {"index": self.folder}

    @property
    def retriever_query_example(self):
        return "quên mật khẩu"


async def test_a_document_has_its_text_fields_and_location(indexed):
    index = indexed({"luat": "Điều 1. Một\nNgắn.\nĐiều 2. Thuế\nMười phần trăm."}, passages=True)
    index.upsert({"id": "7", "text": "thuế", "team": "a"})
    retriever = TfidfRetriever(index=index, where={"type": "txt"})
    (document,) = retriever.invoke('"-thuế')
    assert (document.id, document.page_content) == (
        "docs/luat.txt#3",
        "Điều 2. Thuế\nMười phần trăm.",
    )
    assert document.metadata["location"] == {"section": "Điều 2. Thuế"}
    (record,) = await TfidfRetriever(index=index).ainvoke("thuế", where="team=a")
    assert record.metadata["team"] == record.metadata["fields"]["team"] == "a"


def test_a_calls_filter_only_narrows():
    index = Index("index")
    index.upsert(
        {"id": at, "text": "báo cáo", "team": team, "year": 2023 + at % 2}
        for at, team in enumerate(["pub", "pub", "hr", "hr"])
    )
    for retriever in (
        TfidfRetriever(index=index, where={"team": "pub"}),
        TfidfRetriever(index=index, search_kwargs={"where": "team=pub"}),
        TfidfRetriever(index=index.view(where="team=pub")),
    ):
        assert [document.id for document in retriever.invoke("báo cáo", where={"year": 2024})] == [
            "1"
        ]
        assert len(retriever.invoke("báo cáo", where=None)) == 2


def test_a_long_file_brings_its_best_passage(indexed):
    index = indexed({"luat": "Điều 1. Một\nNgắn.\nĐiều 2. Thuế\nMười phần trăm."})
    (document,) = TfidfRetriever(index=index).invoke("phần trăm")
    assert document.metadata["passage"] == "Điều 2. Thuế\nMười phần trăm."


def test_a_filter_holds_when_another_option_is_configured():
    index = Index("index")
    index.upsert({"id": team, "text": "báo cáo", "team": team} for team in ("pub", "hr"))
    retriever = TfidfRetriever(index=index, where="team=pub").configurable_fields(
        k=ConfigurableField(id="k")
    )
    found = retriever.invoke("báo cáo", config={"configurable": {"k": 5}})
    assert [document.id for document in found] == ["pub"]
