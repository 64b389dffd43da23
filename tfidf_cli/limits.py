"""How large input may be. `docs/files.md` states these for users."""

MB = 1 << 20

FILE_BYTES = 256 * MB  # any file but a collection, which is read in parts
UNPACKED_BYTES = 1024 * MB  # the contents of an Office or OpenDocument file
ARCHIVE_NESTING = 3  # zip files and messages inside one another; they unpack to FILE_BYTES
ARCHIVE_MEMBERS = 10_000
LINE_BYTES = 128 * MB  # a line of text, or a record of a collection
NESTING = 5000  # HTML elements inside one another
FIELD_NESTING = 32  # lists and objects inside one another, in a record's field
QUERY_CHARACTERS = 10_000
PREFIX_FORMS = 1000  # words that one `prefix*` stands for
RERANK_DEPTH = 1000
COPY_BYTES = 4 * MB  # of text; longer documents are copies only if they are identical
SYNONYM_BYTES = 2 * MB

CACHE_BYTES = 500 * MB  # all that one `Index` keeps between calls

# What reading one file may take.
FILE_SECONDS = 30
FILE_SECONDS_PER_MB = 5
FILE_MEMORY = 4096 * MB
