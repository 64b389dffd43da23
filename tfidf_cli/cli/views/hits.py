"""A list of hits."""

import re
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.style import Style
from rich.text import Text

from tfidf_cli.cli.output import console, safe
from tfidf_cli.cli.views.bars import bar
from tfidf_cli.results import Hit, Snippet

_INDENT = 4
_MOST_TERMS = 6
_MOST_MISSING = 6
_BAR_WIDTH = 8
_WIDEST = 110  # longer lines are hard to read
_STALE = {"changed": "changed since it was indexed", "gone": "gone since it was indexed"}
_WHITE_SPACE = re.compile(r"[ \t\n\r\u00a0]+")


def show_hits(hits: Sequence[Hit], heading: str = "") -> None:
    out = console()
    width = min(out.width, _WIDEST) - _INDENT
    lines = [Text(safe(heading), "bold underline")] if heading else []
    if heading and not hits:
        lines.append(Text("Nothing matches.\n", "dim"))
    for hit in hits:
        score = f"{hit.score:.3f}"
        title = Text(safe(" ".join(hit.title.split())), "bold")
        title.truncate(width - len(score) - 2, overflow="ellipsis", pad=True)
        lines.append(Text.assemble(f"{hit.rank:>2}. ", title, "  ", score))
        snippet = filter(None, _snippet(hit.snippet).wrap(out, width))
        for line in (_location(hit, out), *snippet, *_breakdown(hit, width)):
            line.rstrip()
            lines.append(Text(" " * _INDENT) + line)
        lines.append(Text())
    if lines:
        # Not wrapped by rich, so that a long path stays whole and can be opened.
        out.print(Text("\n").join(lines if heading else lines[:-1]), soft_wrap=True)


def _location(hit: Hit, out: Console) -> Text:
    link = Path(hit.path).absolute().as_uri() if out.is_terminal else None
    where = f", page {hit.page}" if hit.page else f":{hit.snippet.line}"
    text = Text.assemble((safe(hit.path), Style(color="cyan", link=link)), (where, "dim"))
    if hit.path.lower().endswith(".jsonl") and hit.id != hit.title:
        text.append(f"  id {safe(hit.id)}", "dim")
    if hit.stale:
        text.append(f"  ({_STALE[hit.stale]}; run 'tfidf index')", "red")
    return text


def _snippet(snippet: Snippet) -> Text:
    edges = [0, *(edge for span in snippet.highlights for edge in span), len(snippet.text)]
    text = Text()
    for place, start in enumerate(edges[:-1]):
        piece = _WHITE_SPACE.sub(" ", snippet.text[start : edges[place + 1]])
        text.append(safe(piece), "bold magenta" if place % 2 else "")
    return text


def _breakdown(hit: Hit, width: int) -> list[Text]:
    """Each term's share, then what is lacking, filled into lines."""
    items = []
    for term, score, form in hit.terms[:_MOST_TERMS]:
        share = score / hit.score if hit.score else 0
        label = safe(f"{term} ({form})" if form else term)
        drawn = (f"{bar(share, _BAR_WIDTH)} ".lstrip(), "green")
        items.append(Text.assemble((f"{label} ", "dim"), drawn, (f"{share:.0%}", "dim")))
    if rest := hit.terms[_MOST_TERMS:]:
        share = sum(term.score for term in rest) / hit.score if hit.score else 0
        items.append(Text(f"{len(rest)} more {share:.0%}", "dim"))
    if hit.missing:
        more = len(hit.missing) - _MOST_MISSING
        words = ", ".join(hit.missing[:_MOST_MISSING]) + (f" and {more} more" if more > 0 else "")
        items.append(Text(f"lacks: {safe(words)}", "dim italic"))

    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + 3 + item.cell_len <= width:
            lines[-1].append("   ").append(item)
        else:
            lines.append(Text().append(item))
    return lines
