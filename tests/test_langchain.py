import pytest

pytest.importorskip("langchain_tests")

from langchain_tests.integration_tests import RetrieversIntegrationTests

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
    (record,) = await retriever.ainvoke("thuế", where="team=a")
    assert record.metadata["team"] == record.metadata["fields"]["team"] == "a"
