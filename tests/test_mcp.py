"""The SDK's client against the real process."""

import json
import os
import sys

import pytest

from tests.helpers import write_files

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
        first = await call("search", query="thuế")
        rest = await call("search", query="thuế", offset=first["next_offset"])
        assert (
            len({own["id"] for own in first["hits"] + rest["hits"]}),
            "next_offset" in rest,
        ) == (8, False)

        for query, expected in (("", LAW), ("điều 1", LAW.partition("\nĐiều 2")[0])):
            pages = [await call("show", id=hit["id"], query=query)]
            while offset := pages[-1].get("next_offset"):
                pages.append(await call("show", id=hit["id"], query=query, offset=offset))
            assert len(pages) == 3
            assert (
                "".join(own["text"] for page in pages for own in page.get("matches", [page]))
                == expected
            )

        assert (await call("similar", id=hit["id"]))["hits"][0]["id"] == "docs/luat.txt"
        assert (await call("explain", query="thuế", id="docs/n1.txt"))["documents"][0]["terms"]
        assert "Use one of: type" in await call("search", query="thuế", where="x=1")
        for tool in ("show", "similar", "explain"):
            for path in (str(secret), "private/s.txt"):
                assert "No document in the index" in await call(tool, id=path, query="thuế")
        assert sorted(os.listdir(index.path)) == before

        index.upsert({"id": "new", "text": "vừa thêm"})
        assert (await call("info"))["documents"] == 10
        assert (await call("show", id="new"))["text"] == "vừa thêm"
