"""The SDK's client against the real process."""

import json
import os
import sys

import pytest

from tests.helpers import write_files

pytestmark = pytest.mark.slow

mcp = pytest.importorskip("mcp")

LAW = "Điều 1. Một\n" + "Dòng về thuế.\n" * 900 + "Điều 2. Hai\nMười phần trăm."


async def test_an_agent_searches_reads_and_cites(indexed, tmp_path):
    index = indexed({"luat": LAW, "copy": LAW, **{f"n{at}": f"thuế số {at}" for at in range(7)}})
    secret = write_files(tmp_path / "private", {"s": "thuế bí mật"}) / "s.txt"
    before = sorted(os.listdir(index.path))
    arguments = ["-m", "tfidf_cli", "mcp", "--index", str(index.path)]
    async with mcp.Client(
        mcp.StdioServerParameters(command=sys.executable, args=arguments)
    ) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else json.loads(result.content[0].text)

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search", "show", "similar", "explain", "info"]
        assert all(tool.annotations.read_only_hint for tool in tools)

        (hit,) = (await call("search", query="muoi phan tram", where=["type=txt"]))["hits"]
        assert (hit["location"], hit["line"], hit["copies"]) == (
            {"section": "Điều 2. Hai"},
            903,
            ["docs/luat.txt"],
        )
        assert hit["passage"].startswith("Điều 2. Hai")
        first = await call("search", query="thuế")
        rest = await call("search", query="thuế", offset=first["next_offset"])
        assert (
            len({found["id"] for found in first["hits"] + rest["hits"]}),
            "next_offset" in rest,
        ) == (8, False)

        for query, expected in (("", LAW), ("điều 1", LAW.partition("\nĐiều 2")[0])):
            pages = [await call("show", id=hit["id"], query=query)]
            while offset := pages[-1].get("next_offset"):
                pages.append(await call("show", id=hit["id"], query=query, offset=offset))
            assert len(pages) == 3
            assert (
                "".join(part["text"] for page in pages for part in page.get("matches", [page]))
                == expected
            )

        assert (await call("similar", id=hit["id"]))["hits"][0]["id"] == "docs/luat.txt"
        assert (await call("explain", query="thuế", id="docs/n1.txt"))["documents"][0]["terms"]
        assert "Use one of: type" in await call("search", query="thuế", where="x=1")
        for tool in ("show", "similar", "explain"):
            for path in (str(secret), "private/s.txt"):
                query = {} if tool == "similar" else {"query": "thuế"}
                assert "No document in the index" in await call(tool, id=path, **query)
        assert sorted(os.listdir(index.path)) == before

        index.upsert({"id": "new", "text": "vừa thêm"})
        assert (await call("info"))["documents"] == 10
        assert (await call("show", id="new"))["text"] == "vừa thêm"


async def test_an_agent_cannot_leave_its_view_or_lose_a_filter(indexed):
    index = indexed({"open/a": "thuế nhà", "open/b.md": "thuế đất", "secret/c": "thuế lương"})
    arguments = ["-m", "tfidf_cli", "mcp", "--in", "docs/open/", "--where", "type=txt"]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=arguments, cwd=index.path.parent
    )
    async with mcp.Client(server) as client:

        async def text(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        hits = json.loads(await text("search", query="thuế", within=[], where=[]))["hits"]
        assert [hit["id"] for hit in hits] == ["docs/open/a.txt"]
        assert json.loads(await text("search", query="thuế", where="type=md"))["hits"] == []
        assert "No document" in await text("show", id="docs/secret/c.txt")
        assert "search has no 'filter'" in await text("search", query="thuế", filter="type=pdf")
