"""Files that hold other files: zip archives, messages, and web pages saved as one file."""

import email
import email.policy
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from email.message import EmailMessage, MIMEPart
from functools import partial
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.document import Part
from tfidf_cli.errors import NotADocumentError, UnreadableError, on_command_line, worded
from tfidf_cli.readers.content import Content, Context, LineWriter, one_line, utf8
from tfidf_cli.readers.encodings.decoding import decode
from tfidf_cli.readers.formats import FORMATS, IMAGES, LITTER, extension, read_member

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip entry
_LITTER = (".", "~$", "__MACOSX", *LITTER)
_SHOWN_HEADERS = ("From", "To", "Cc")


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


class _PastLimitError(UnreadableError):
    """A limit is exceeded. This refuses the outermost archive, not just the inner one."""


def members_of(data: bytes) -> list[Member]:
    return _zip_members(data) if data.startswith(b"PK") else _attachments(_message(data))


def read_zip(data: bytes, context: Context) -> Content:
    layout = LineWriter()
    _lay_out(_zip_members(data), context, layout, shows_names=True)
    return layout.finish()


def read_pictures(data: bytes, context: Context) -> Content:
    """Read only the pictures in an Office package."""
    members, layout = _zip_members(data), LineWriter()
    for place, member in enumerate(members):
        if extension(member.name) not in IMAGES or "/media/" not in member.name:
            members[place] = member._replace(name="")  # skipped, but the others keep their places
    _lay_out(members, context, layout, shows_names=False)
    return layout.finish()


def read_message(data: bytes, context: Context) -> Content:
    message, layout = _message(data), LineWriter()
    subject, body = one_line(str(message.get("Subject", ""))), _body(message, context)
    if "To" in message or "Received" in message:  # and so it is no saved web page
        for line in (subject, *(str(message.get(name, "")) for name in _SHOWN_HEADERS)):
            layout.paragraph(line)
    layout.include(body)
    _lay_out(_attachments(message), context, layout, shows_names=True)
    return layout.finish(title=subject or body.title)


def _lay_out(
    members: list[Member], context: Context, layout: LineWriter, shows_names: bool
) -> None:
    """Read each member and add it to the layout. An unreadable one only gives a warning."""
    wanted = [(place, member) for place, member in enumerate(members) if _is_file(member.name)]
    _check_limits(context, [member for _, member in wanted if extension(member.name) in FORMATS])
    outer = context.members
    for place, member in wanted:
        name, context.members = member.name, (*outer, place)
        try:
            is_readable = extension(name) in FORMATS  # any other is known by its name
            content = read_member(member.read(), name, context) if is_readable else Content(b"")
        except NotADocumentError:
            continue
        except _PastLimitError:
            raise
        except UnreadableError as error:
            cause = worded(error.cause, on_command_line)
            context.warnings.append(f"{name} is left out, as {cause}")
            content = Content(b"")
        finally:
            context.members = outer
        layout.start(Part.MEMBER, name)
        if shows_names:
            layout.paragraph(name)
        if content.text:
            marks = (
                mark._replace(label=f"{name}/{mark.label}") if mark.part is Part.MEMBER else mark
                for mark in content.marks
            )
            layout.include(content._replace(marks=tuple(marks)))


def _is_file(name: str) -> bool:
    return bool(extension(name)) and not any(part.startswith(_LITTER) for part in name.split("/"))


def _check_limits(context: Context, members: list[Member]) -> None:
    """Add up the members' declared sizes, without unpacking them, and raise past a limit."""
    context.unpacked += sum(member.size for member in members)
    context.member_count += len(members)
    is_too_deep = members and len(context.members) >= limits.ARCHIVE_NESTING
    for is_past, limit in (
        (is_too_deep, f"{limits.ARCHIVE_NESTING} archives inside one another"),
        (context.unpacked > limits.FILE_BYTES, f"{limits.FILE_BYTES // limits.MB} MB unpacked"),
        (context.member_count > limits.ARCHIVE_MEMBERS, f"{limits.ARCHIVE_MEMBERS:,} members"),
    ):
        if is_past:
            raise _PastLimitError(f"it is over the limit of {limit}", "unpack it")


def _zip_members(data: bytes) -> list[Member]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile, UnicodeError:
        raise UnreadableError("it is damaged, or is not a zip file", "get a new copy") from None
    return [
        Member(_entry_name(entry), entry.file_size, partial(_unpack, archive, entry))
        for entry in archive.infolist()
    ]


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Decode a zip entry's name. Many programs write UTF-8 without setting its flag."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        name = decode(name.encode("cp437", "replace"))
    return name.replace("\\", "/")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise UnreadableError("it is locked with a password")
    try:
        with archive.open(entry) as member:
            return member.read(entry.file_size)
    except zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError:
        raise UnreadableError("it is damaged, or packed in an unusual way") from None


def _message(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data, policy=email.policy.default)


def _body(message: EmailMessage, context: Context) -> Content:
    from tfidf_cli.readers.text.markup import html_content

    part = message.get_body(("html", "plain"))
    if part is None:
        return Content(b"")
    charset = part.get_content_charset()
    text = decode(_payload(part), charset if _is_trusted_charset(charset) else context.encoding)
    return html_content(text) if part.get_content_subtype() == "html" else Content(utf8(text))


def _is_trusted_charset(charset: str | None) -> bool:
    try:
        b"text".decode(charset or "", "replace")
    except LookupError, ValueError:
        return False
    return charset != "us-ascii"


def _attachments(message: EmailMessage) -> list[Member]:
    return [Member(name, len(data), partial(bytes, data)) for name, data in _attached(message)]


def _attached(part: MIMEPart) -> Iterator[tuple[str, bytes]]:
    """Yield each attachment's name and bytes, but not pictures in the body, such as logos."""
    if part.get_content_type() == "message/rfc822":
        yield part.get_filename() or "message.eml", part.get_content().as_bytes()
    elif part.is_multipart():
        for inner in part.iter_parts():
            yield from _attached(inner)
    elif (name := part.get_filename()) and (part.is_attachment() or extension(name) not in IMAGES):
        yield name, _payload(part)


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""
