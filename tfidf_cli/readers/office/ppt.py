"""PowerPoint 97 files, slide by slide. The names are those of [MS-PPT].

anydoc does not say which slide a text is on. The file is a tree of records, and a directory says
which of them are current, since saving only appends.
"""

import io
import struct
from collections.abc import Iterator
from typing import NamedTuple

import olefile

from tfidf_cli.document import Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content, Context, LineWriter, one_line
from tfidf_cli.readers.office.packages import DAMAGED, LOCKED

_ENCRYPTED = 0xF3D1C4DF
_CONTAINER = 0xF
_SLIDE_ATOM, _SLIDE_PERSIST, _SLIDE_LIST = 0x03EF, 0x03F3, 0x0FF0
_TEXT_HEADER, _TEXT_CHARS, _TEXT_BYTES, _STRING = 0x0F9F, 0x0FA0, 0x0FA8, 0x0FBA
_TAG_DATA, _COMMENT = 0x138B, 0x2EE0
_SLIDES, _NOTES = 0, 2  # instances of a slide list
_TITLES = (0, 6)  # types of text
_FIELD = "*"  # stands for a slide's number or a date


class _Record(NamedTuple):
    kind: int
    instance: int
    is_container: bool
    body: memoryview


class _Slide(NamedTuple):
    id: int
    records: list[_Record]


def read_ppt(data: bytes, context: Context) -> Content:
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            stream = memoryview(file.openstream("PowerPoint Document").read())
            token, last_edit = struct.unpack_from("<2I", file.openstream("Current User").read(), 12)
        if token == _ENCRYPTED:
            raise UnreadableError(*LOCKED)
        return _read(stream, last_edit)
    except OSError, struct.error, KeyError, StopIteration:
        raise UnreadableError(*DAMAGED) from None


def _read(stream: memoryview, last_edit: int) -> Content:
    current = _directory(stream, last_edit)
    (document_id,) = struct.unpack_from("<I", stream, last_edit + 24)
    lists = {
        record.instance: _slides(record, stream, current)
        for record in _records(next(_records(stream[current[document_id] :])).body)
        if record.kind == _SLIDE_LIST and record.instance in (_SLIDES, _NOTES)
    }
    notes, layout = dict(lists.get(_NOTES, [])), LineWriter()
    for number, (_, records) in enumerate(lists.get(_SLIDES, []), 1):
        layout.start(Part.SLIDE, number)
        atom = next(record for record in records if record.kind == _SLIDE_ATOM)
        (notes_id,) = struct.unpack_from("<I", atom.body, 16)
        texts = [*_texts(records), *_texts(notes.get(notes_id, []))]
        for is_title, text in sorted(texts, key=lambda pair: not pair[0]):
            for paragraph in [one_line(text)] if is_title else text.split("\r"):
                if paragraph != _FIELD:
                    layout.paragraph(paragraph.replace("\x0b", "\n"), heading=is_title)
    return layout.finish()


def _directory(stream: memoryview, edit: int) -> dict[int, int]:
    """Map each object's id to its latest offset, following the edits back from the newest."""
    current: dict[int, int] = {}
    while edit:
        earlier, directory = struct.unpack_from("<2I", stream, edit + 16)
        words = iter(next(_records(stream[directory:])).body.cast("I"))
        for entry in words:
            for step in range(entry >> 20):
                current.setdefault((entry & 0xFFFFF) + step, next(words))
        edit = earlier if earlier < edit else 0
    return current


def _slides(listing: _Record, stream: memoryview, current: dict[int, int]) -> list[_Slide]:
    """Each slide's records: its placeholders' text from the list, and then its own."""
    slides, drawings = list[_Slide](), []
    for record in _records(listing.body):
        if record.kind == _SLIDE_PERSIST:
            reference, slide_id = struct.unpack_from("<I8xI", record.body)
            slides.append(_Slide(slide_id, []))
            drawings.append(next(_records(stream[current[reference] :])))
        elif slides:
            slides[-1].records.append(record)
    for slide, drawing in zip(slides, drawings, strict=True):
        slide.records.extend(_leaves(drawing))
    return slides


def _texts(records: list[_Record]) -> Iterator[tuple[bool, str]]:
    """Yield each text in a slide's records, after whether it is a title."""
    is_title = False
    for record in records:
        kind, body = record.kind, record.body
        if kind == _TEXT_HEADER:
            is_title = body[0] in _TITLES
        elif kind in (_TEXT_CHARS, _TEXT_BYTES):
            yield is_title, str(body, "utf-16-le" if kind == _TEXT_CHARS else "latin-1", "replace")
        elif kind == _COMMENT:
            for child in _records(body):
                if (child.kind, child.instance) == (_STRING, 1):
                    yield False, str(child.body, "utf-16-le", "replace")


def _leaves(container: _Record) -> Iterator[_Record]:
    for record in _records(container.body):
        if (record.is_container and record.kind != _COMMENT) or record.kind == _TAG_DATA:
            yield from _leaves(record)
        else:
            yield record


def _records(data: memoryview) -> Iterator[_Record]:
    at = 0
    while at + 8 <= len(data):
        version, kind, size = struct.unpack_from("<HHI", data, at)
        yield _Record(kind, version >> 4, version & 0xF == _CONTAINER, data[at + 8 : at + 8 + size])
        at += 8 + size
