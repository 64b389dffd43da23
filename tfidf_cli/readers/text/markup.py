"""HTML and Markdown, as a browser shows them. Markdown keeps its line numbers."""

import re
from collections.abc import Iterator

import cmarkgfm
from cmarkgfm.cmark import Options
from selectolax.lexbor import LexborHTMLParser, LexborNode

from tfidf_cli import limits
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import SUPERSCRIPTS, Content, Context, LineWriter, one_line
from tfidf_cli.readers.encodings.decoding import decode

_UNSEEN = frozenset(
    "audio canvas datalist head iframe noembed noframes noscript object script style svg "
    "template title video xml".split()
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form header hr legend li main menu nav ol option p pre "
    "section summary table textarea tr ul".split()
)
_LOOK_AHEAD = 100  # lines
_CELLS = frozenset(["td", "th"])
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SET_APART = "-apart"  # stands for the tag of an element that only its style makes a block
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)", re.IGNORECASE)
_CONTAINER = re.compile(
    r"<(/?)(?:article|blockquote|center|div|dl|ol|section|table|ul)[\s>]", re.IGNORECASE
)
_STYLING = re.compile(
    r"<(/?)(?:b|big|em|font|i|nobr|s|small|span|strike|strong|tt|u)(?:\s[^<>]*)?>", re.IGNORECASE
)
_MAY_HIDE = re.compile("hidden|display", re.IGNORECASE)
_MANY_UNCLOSED = 200
_SWALLOWING = re.compile(
    rf"<({'|'.join(sorted(_UNSEEN))}|plaintext|textarea|xmp)[\s>]", re.IGNORECASE
)
_WHITE_SPACE = re.compile(r"[ \t\n\f]+")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.M)
_MENU_ROLES = frozenset("banner complementary contentinfo menu menubar navigation search".split())
_SHORTEST_ARTICLE = 200  # characters outside links; a page with fewer is all menu
_FEWEST_MENU_LINKS = 3


def read_html(data: bytes, context: Context) -> Content:
    return html_content(decode(data, context.encoding))


def html_content(html: str) -> Content:
    page = _parse(html)
    title = page.css_first("head > title")
    _drop_menus(page)
    return _Walker(None).walk(page).finish(one_line(title.text()) if title else "")


def _drop_menus(page: LexborHTMLParser) -> None:
    """Remove a page's menus. They name every topic of its site, and would match each one."""
    if page.body is None:
        return
    links = page.body.css("a[href]")
    if len(links) < _FEWEST_MENU_LINKS:
        return
    page.strip_tags(["script", "style"])
    if _letters(page.body) - sum(map(_letters, links)) < _SHORTEST_ARTICLE:
        return
    for node in reversed(page.body.css("nav, aside, footer, header, ul, menu, select, [role]")):
        choices = node.css("a[href], option")
        is_marked = node.tag == "nav" or node.attributes.get("role") in _MENU_ROLES
        share_needed = 0.5 if is_marked else 0.9
        has_enough = len(choices) >= _FEWEST_MENU_LINKS
        if has_enough and sum(map(_letters, choices)) >= share_needed * _letters(node):
            node.remove()


def _letters(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _front_title(front_matter: str) -> str:
    import yaml

    try:
        fields = yaml.load(front_matter.rpartition("\n")[0], yaml.BaseLoader)  # only strings
    except yaml.YAMLError:
        return ""
    title = fields.get("title") if isinstance(fields, dict) else None
    return one_line(title) if isinstance(title, str) else ""


def read_markdown(data: bytes, context: Context) -> Content:
    text, title = decode(data, context.encoding), ""
    if front := _FRONT_MATTER.match(text):
        title = _front_title(front[0])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # "Unsafe" keeps raw HTML, which is then read like any other. Nothing is ever rendered.
    options = Options.CMARK_OPT_SOURCEPOS | Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    html = cmarkgfm.markdown_to_html_with_extensions(text, options, ["table", "strikethrough"])
    # In `List<Object>`, a word that only looks like a tag would hide all that follows it.
    for tag in {match.lower() for match in _SWALLOWING.findall(html)}:
        if not re.search(f"</{tag}", html, re.IGNORECASE):
            html = re.sub(rf"<(?={tag}[\s>])", "&lt;", html, flags=re.IGNORECASE)
    return _Walker(text.split("\n")).walk(_parse(html)).finish(title)


def _parse(html: str) -> LexborHTMLParser:
    """Parse HTML, checking its depth first, as the time grows with size times depth."""
    if html.count("<") > limits.NESTING:
        html = _without_unclosed_styling(html)
        # Counting tags overstates the depth, as a cell closes all that is open in it. So it
        # only says where to look, and the parser says how deep the page is there.
        open_tags, worth_a_look = 0, limits.NESTING
        for tag in _CONTAINER.finditer(html):
            open_tags += -1 if tag[1] else 1
            if open_tags > worth_a_look:
                _check_depth(LexborHTMLParser(html[: tag.start()]).root)
                worth_a_look *= 2
    return LexborHTMLParser(html)


def _without_unclosed_styling(html: str) -> str:
    """Drop styling tags if many are unclosed. Old editors' `<font>`s nest, but add no text."""
    unclosed = sum(-1 if tag[1] else 1 for tag in _STYLING.finditer(html))
    if unclosed < _MANY_UNCLOSED:
        return html
    return _STYLING.sub(lambda tag: tag[0] if tag[1] or _MAY_HIDE.search(tag[0]) else "", html)


def _check_depth(node: LexborNode | None) -> None:
    for _ in range(limits.NESTING):
        if node is None:
            return
        node = node.last_child
    raise UnreadableError(
        f"its elements nest deeper than the limit of {limits.NESTING}", "save it as text"
    )


class _Walker:
    def __init__(self, source_lines: list[str] | None) -> None:
        self._source = source_lines
        self._layout = LineWriter(follows_source=source_lines is not None)
        self._numbers: list[int | None] = []  # the next number in each open list
        self._line, self._last_tag = 0, ""  # of the last block in the Markdown
        self._in_pre = 0
        self._in_heading = 0

    def walk(self, page: LexborHTMLParser) -> LineWriter:
        open_elements: list[tuple[str, Iterator[LexborNode]]] = []
        if page.body is not None:
            open_elements.append(("body", page.body.iter(include_text=True)))
        while open_elements:
            parent, children = open_elements[-1]
            for node in children:
                tag = node.tag or ""
                if tag == "-text":
                    text = node.text_content or ""
                    self._text(text.translate(SUPERSCRIPTS) if parent == "sup" else text)
                elif (
                    tag not in _UNSEEN and node.is_element_node and (role := self._open(tag, node))
                ):
                    open_elements.append((role, node.iter(include_text=True)))
                    break
            else:
                self._close(parent)
                open_elements.pop()
        return self._layout

    def _text(self, text: str) -> None:
        keeps_lines = self._in_pre or self._source is not None
        self._layout.write(text if keeps_lines else _WHITE_SPACE.sub(" ", text))

    def _open(self, tag: str, node: LexborNode) -> str | None:
        """Start an element. Return the tag that it is laid out as, or None if it is hidden."""
        attributes = node.attributes
        style = attributes.get("style") or ""
        is_hidden = attributes.get("hidden", "until-found") != "until-found"
        if is_hidden or "data-footnote-backref" in attributes or _HIDDEN_STYLE.search(style):
            return None
        if style and tag not in _BLOCKS and tag not in _CELLS and _BLOCK_STYLE.search(style):
            tag = _SET_APART
        if tag in _BLOCKS:
            self._layout.end_block(heading=self._in_heading > 0)
            if self._source is not None:
                self._follow(self._source, tag, attributes.get("data-sourcepos") or "")
        if tag in ("br", "img", _SET_APART) or "data-footnote-ref" in attributes:
            self._layout.write("\n" if tag == "br" and self._source is None else " ")
        elif tag in ("ol", "ul"):
            start = attributes.get("start") or "1"
            self._numbers.append(
                None if tag == "ul" else int(start[:9]) if start.isdecimal() else 1
            )
        elif tag == "li" and self._numbers and (number := self._numbers[-1]) is not None:
            self._layout.number_item(f"{number}.")
            self._numbers[-1] = number + 1
        self._in_pre += tag == "pre"
        self._in_heading += tag in _HEADINGS
        return tag

    def _follow(self, source: list[str], tag: str, position: str) -> None:
        """Go to a block's line in the Markdown. Raw HTML has no position, so it is looked for."""
        first = position.partition(":")[0][:9]
        if first.isdecimal() and 0 < (line := int(first)) <= len(source):
            fenced = tag == "pre" and ("```" in source[line - 1] or "~~~" in source[line - 1])
            self._line = line + fenced
        else:
            start = max(self._line - (tag != self._last_tag), 0)
            ahead = enumerate(source[start : start + _LOOK_AHEAD], start + 1)
            self._line = next((line for line, text in ahead if f"<{tag}" in text), self._line)
        self._last_tag = tag
        self._layout.move_to(self._line)

    def _close(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._layout.end_block(heading=self._in_heading > 0)
        elif tag in _CELLS:
            self._layout.end_cell()
        elif tag == _SET_APART:
            self._layout.write(" ")
        if tag in ("ol", "ul"):
            self._numbers.pop()
        self._in_pre -= tag == "pre"
        self._in_heading -= tag in _HEADINGS
