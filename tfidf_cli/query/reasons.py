"""Why a query is taken to mean something that was not typed. Each value is what users read."""

from enum import StrEnum


class Reason(StrEnum):
    # Corrections, which replace what was typed.
    KEYS = "raw Telex or VNI keys"
    JOINED = "words run together"
    CAMEL_CASE = "CamelCase"
    SWAPPED = "swapped letters"
    DOUBLED = "doubled letter"
    MISSING = "missing letter"
    WRONG_TONE = "wrong tone"
    CHAT = "chat spelling"

    # Other forms, which are looked for as well.
    ABBREVIATION = "abbreviation"
    SYNONYM = "synonym"
    USER_SYNONYM = "your synonyms"
    DEFINED = "defined in the collection"
    INITIALS = "initials of a frequent term"
    PREFIX = "prefix"
    NUMBER = "number"
    NUMERAL = "numeral"
    DATE = "date"
    TELEPHONE = "telephone number"
    DOCUMENT_NUMBER = "document number"

    # How a document is the very thing that the query names.
    ITS_NUMBER = "its number"
    ITS_NAME = "its name"
    IN_ITS_NAME = "in its name"
    ITS_CLAUSE = "its clause"
    ITS_HEADING = "its heading"
    IN_NAMED_LAW = "in the law named"
