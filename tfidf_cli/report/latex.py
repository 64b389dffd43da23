"""Blocks as a LaTeX document, for pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
from collections.abc import Iterable, Iterator

from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, column_groups, plain, spans

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T5]{fontenc}
  \usepackage{lmodern}
  \newcommand{\foreign}[1]{[U+#1]}
\else
  \usepackage{fontspec}
  \newcommand{\foreign}[1]{\iffontchar\font"#1 \symbol{"#1}\else[U+#1]\fi}
\fi
\usepackage[margin=2cm]{geometry}
\usepackage{array, booktabs, longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\setlength{\LTleft}{0pt}
\setcounter{LTchunksize}{500}
\raggedright
\begin{document}"""
_COMMANDS = {
    **{character: f"\\{character}" for character in "#$%&{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # these would extend a `\\`
    **{character: f"{character}{{}}" for character in "-,!?"},  # these would form ligatures
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "_": r"\_\allowbreak{}",
    "/": r"/\allowbreak{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "×": r"$\times$",
    "−": "$-$",
    "√": r"$\surd$",
    "→": r"$\rightarrow$",
    "²": "$^2$",
    "Δ": r"$\Delta$",
    "·": r"$\cdot$",
    "…": r"\dots{}",
    "–": "--{}",
    "›": "$>$",
}
_VIETNAMESE = "À-ÃÈ-ÊÌÍÒ-ÕÙÚÝà-ãè-êìíò-õùúýĂăĐđĨĩŨũƠơƯưẠ-ỹ"
_SPECIAL = re.compile(rf"[^A-Za-z0-9 .:;()=+@{_VIETNAMESE},!?-]|[-,!?](?=[-,`])")
_PAGE_WIDTH, _WIDEST_LABEL, _GAP = 100, 32, 3  # characters


def write(blocks: Iterable[Block]) -> str:
    parts = filter(None, (part for block in blocks for part in _parts(block)))
    return "\n\n".join([_PREAMBLE, *parts, "\\end{document}\n"])


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"\\subsection*{{{_inline(spans(block.title))}}}"
        yield from (_inline(spans(formula)) for formula in block.formulas)
    elif isinstance(block, Line):
        yield _inline(spans(block.text))
    else:
        yield from _tables(block)


def _tables(table: Table) -> Iterator[str]:
    cells = table.cells()
    widths = [max(len(plain(row[at])) for row in cells) for at in range(len(table.headers))]
    room = _PAGE_WIDTH - sum(min(width, _WIDEST_LABEL) + _GAP for width in widths[: table.labels])
    for group in column_groups([width + _GAP for width in widths], table.labels, room):
        spare = room - sum(widths[at] + _GAP for at in group[table.labels :])
        wide_labels = sum(width > _WIDEST_LABEL for width in widths[: table.labels])
        label_room = _WIDEST_LABEL + max(spare, 0) // max(wide_labels, 1)
        layout = "".join(
            _column(widths[at], label_room, "l")
            if at < table.labels
            else _column(widths[at], room, "r")
            for at in group
        )
        heads, *rows = (" & ".join(_inline(row[at]) for at in group) + r" \\" for row in cells)
        start = [rf"\begin{{longtable}}{{{layout}}}", r"\toprule", heads, r"\midrule"]
        yield "\n".join([*start, *rows, r"\bottomrule", r"\end{longtable}"])


def _column(width: int, widest: int, alignment: str) -> str:
    if width <= widest:
        return alignment
    return rf">{{\raggedright\arraybackslash}}p{{{widest / _PAGE_WIDTH:.2f}\textwidth}}"


def _inline(styled: list[Styled]) -> str:
    texts = ((span.style, _SPECIAL.sub(_command, plain(span))) for span in styled)
    bold = ("strong", "match")
    return "".join(
        rf"\textbf{{{text}}}" if style in bold else text for style, text in texts
    ).strip()


def _command(found: re.Match[str]) -> str:
    return _COMMANDS.get(found[0]) or rf"\foreign{{{ord(found[0]):04X}}}"
