"""LaTeX as it would be typeset, near enough, with its line numbers kept."""

import re
import unicodedata

from tfidf_cli.document import Mark, Part
from tfidf_cli.readers.content import CELL_END, PARAGRAPH_END, Content, Context, one_line, utf8
from tfidf_cli.readers.encodings.decoding import decode

_TOKEN = re.compile(r"%.*|\\(?:[a-zA-Z@]+\*?|.|\n)|\$\$?|[{}\[\]&~]|[^\\%${}\[\]&~]+|\\")
_HEADINGS = frozenset("part chapter section subsection subsubsection".split())
# How many of a command's arguments are names or settings, and not text.
_SILENT_ARGUMENTS = {
    **dict.fromkeys(
        "autoref begin bibitem bibliography bibliographystyle cite citep citet "
        "color cref documentclass end eqref href hspace include includegraphics "
        "input label longtable pageref "
        "pagestyle ref tabular textcolor thispagestyle usepackage vspace".split(),
        1,
    ),
    **dict.fromkeys(
        "fontsize multicolumn multirow newcommand renewcommand setcounter setlength "
        "tabularx".split(),
        2,
    ),
    "addcontentsline": 3,
}
_ACCENTS = dict(zip("'`^~\"uhd", "\u0301\u0300\u0302\u0303\u0308\u0306\u0309\u0323", strict=True))
_SYMBOLS = {"dj": "đ", "DJ": "Đ", "ohorn": "ơ", "uhorn": "ư", "\\": " ", "item": PARAGRAPH_END}
_ACCENT = "\ue000"  # stands before an accent until that is moved behind its letter


def read_tex(data: bytes, context: Context) -> Content:
    source = decode(data, context.encoding)
    preamble, begin, body = source.partition("\\begin{document}")
    title = re.search(r"\\title\{([^{}]*)\}", preamble) if begin else None
    if begin:
        source = (title[1].replace("\n", " ") if title else "") + "\n" * preamble.count("\n") + body

    source = re.sub(r"\\begin\{(tabularx?|longtable)\}", r"\\\1", source)  # its columns follow
    shown: list[str] = []
    marks = []
    line, depth, to_skip = 1, 0, 0  # `depth` is that of the braces inside a silent argument
    for token in _TOKEN.findall(source):
        text = ""
        if depth or (to_skip and token in "{["):
            depth += (token in "{[") - (token in "}]")
            to_skip -= not depth and token == "}"
        elif token[0] == "\\":
            name = token[1:].rstrip("*")
            to_skip, text = _SILENT_ARGUMENTS.get(name, 0), _symbol(name)
            if name in _HEADINGS:
                marks.append(Mark(Part.HEADING, line))
        elif token[0] not in "%{}$":
            to_skip, text = 0, {"&": CELL_END, "~": " "}.get(token, token)
        breaks = token.count("\n")
        shown.append(text or "\n" * breaks)
        line += breaks
    accents_then_letter = f"((?:{_ACCENT}.)+) ?(\\w)"
    text = re.sub(accents_then_letter, lambda found: found[2] + found[1][::-2], "".join(shown))
    text = unicodedata.normalize("NFC", text)
    return Content(utf8(text), tuple(marks), _title(title[1]) if title else None)


def _title(source: str) -> str:
    return one_line(re.sub(r"\\[a-zA-Z\\]+", " ", source))


def _symbol(name: str) -> str:
    if name in _ACCENTS:
        return _ACCENT + _ACCENTS[name]
    return name if name in "%&$#_" else _SYMBOLS.get(name, "")
