"""TCVN3 keeps the letter `ư` where Latin-1 has the soft hyphen, which Word readers drop.

Before such a file is read, its soft hyphens become a character that TCVN3 does not use.
"""

import io
import re
import zipfile

STAND_IN = "\u00af"
SOFT_HYPHEN = "\u00ad"

_IN_XML = re.compile(rb"<w:softHyphen ?/>")
# In a .doc it is the code 0x1F. Only its neighbours tell it from the bytes of a structure.
_TEXT = rb"[\t\r\x1f -\xfe]"
_BEFORE, _AFTER = rb"[a-zA-Z\xa7\xae\r ]", rb"[ ,.;:)\raiun\xac\xea-\xee]"
_IN_DOC = re.compile(
    rb"[\x1f\xad](?:(?<=%b%b.)(?=%b%b)|(?<=%b\0.)(?=\0%b\0))"
    % (_TEXT, _BEFORE, _AFTER, _TEXT, _BEFORE, _AFTER),
    re.DOTALL,
)


def made_visible(data: bytes) -> bytes:
    if not data.startswith(b"PK"):
        return _IN_DOC.sub(STAND_IN.encode("latin-1"), data)
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as package, zipfile.ZipFile(copy, "w") as rewritten:
        for name in package.namelist():
            part = package.read(name)
            if name.endswith(".xml"):
                part = part.replace(SOFT_HYPHEN.encode(), STAND_IN.encode())
                part = _IN_XML.sub(f"<w:t>{STAND_IN}</w:t>".encode(), part)
            rewritten.writestr(name, part)
    return copy.getvalue()
