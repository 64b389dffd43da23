"""What the readers of Office and OpenDocument files share."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from tfidf_cli import limits
from tfidf_cli.errors import UnreadableError

type Element = etree._Element

LOCKED = ("it is locked with a password", "save a copy without one")
DAMAGED = ("it is damaged, or is not what its extension says", "open it and save it again")
# TCVN3 keeps the letter ư where Latin-1 has the soft hyphen, which anydoc drops. So that is
# carried through as a character that nothing else uses.
STAND_IN, SOFT_HYPHEN = "\ue0ad", "\u00ad"
NARROW_STAND_IN = "\u00af"  # where a character has only one byte


class Preprocessed(NamedTuple):
    """A copy of a file that anydoc reads rightly, and what it would still leave out."""

    data: bytes
    title: str = ""
    margins: tuple[str, ...] = ()  # the paragraphs of headers, footers and comments


def parse(xml: bytes) -> Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError:
        raise UnreadableError(*DAMAGED) from None


def attribute(element: Element, name: str) -> str | None:
    """An attribute's value in any namespace. One with a namespace wins over one without."""
    named = (value for key, value in element.items() if key.endswith(f"}}{name}"))
    return next(named, element.get(name))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class Package:
    """A zip file of XML parts."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        try:
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise UnreadableError(*DAMAGED) from None
        if sum(entry.file_size for entry in self.zip.infolist()) > limits.UNPACKED_BYTES:
            raise UnreadableError(
                f"it unpacks to over the limit of {limits.UNPACKED_BYTES // limits.MB:,} MB",
                "split it",
            )
        self.names = set(self.zip.namelist())

    def read(self, name: str) -> bytes:
        try:
            return self.zip.read(name) if name in self.names else b""
        except zipfile.BadZipFile, zlib.error:
            raise UnreadableError(*DAMAGED) from None

    def xml(self, name: str) -> Element:
        return parse(self.read(name) or b"<missing/>")

    def related(self, name: str) -> Iterator[tuple[str, str, str]]:
        """The id, the type and the name of each part that a part refers to."""
        folder, file = posixpath.split(name)
        for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
            yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target.lstrip("/")

    @property
    def title(self) -> str:
        properties = self.xml("meta.xml" if "meta.xml" in self.names else "docProps/core.xml")
        return properties.findtext(".//{*}title") or ""

    def with_parts(self, changed: Mapping[str, bytes]) -> bytes:
        if not changed:
            return self._data
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
            for name in dict.fromkeys(self.zip.namelist()):
                rewritten.writestr(name, changed.get(name) or self.read(name))
        return copy.getvalue()
