"""What a user would build instead, each set up as well as we know how.

Run as a script, so that a peer is timed as a whole process and imports only what it needs:

    peers.py tokenize FILE
    peers.py index ENGINE SEGMENTER SOURCE FOLDER
    peers.py search ENGINE SEGMENTER FOLDER QUERY-OR-FILE
"""

import json
import os
import re
import sys
import time
from pathlib import Path

CORES = 2
TOKEN = r"(?u)\w+"  # bm25s would drop one-letter syllables


def read_source(source):
    path = Path(source)
    if path.is_dir():
        files = sorted(path.iterdir())
        return [file.name for file in files], [file.read_text("utf-8") for file in files]
    with path.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    texts = [f"{r['title']}\n{r['text']}" if r.get("title") else r["text"] for r in records]
    return [record["_id"] for record in records], texts


def segmented(texts, segmenter):
    if segmenter == "none":
        return texts
    import multiprocessing

    from pyvi import ViTokenizer

    if len(texts) < 100:
        return list(map(ViTokenizer.tokenize, texts))
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        return pool.map(ViTokenizer.tokenize, texts, chunksize=50)


def import_bm25s(with_numba=False):
    if not with_numba:
        sys.modules.setdefault("numba", None)  # importing it would only slow this peer down
    import bm25s

    return bm25s


def bm25s_tokens(bm25s, texts, **options):
    return bm25s.tokenize(texts, token_pattern=TOKEN, stopwords=[], show_progress=False, **options)


def index(engine, segmenter, source, folder):
    ids, texts = read_source(source)
    words = segmented(texts, segmenter)
    Path(folder).mkdir()
    if engine == "bm25s":
        bm25s = import_bm25s()
        model = bm25s.BM25()
        model.index(bm25s_tokens(bm25s, words), show_progress=False)
        model.save(folder, show_progress=False)
        Path(folder, "ids.json").write_text(json.dumps(ids))
        return
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("body", tokenizer_name="words", index_option="freq")
    writer = _with_tokenizer(tantivy.Index(schema.build(), folder)).writer(256_000_000, CORES)
    for key, text in zip(ids, words, strict=True):
        # Its fastest tokenizer splits at `_`, so compounds are glued with a letter.
        writer.add_document(tantivy.Document(id=key, body=text.replace("_", "ǀ")))
    writer.commit()
    writer.wait_merging_threads()


def _with_tokenizer(index):
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    analyzer = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase()).build()
    index.register_tokenizer("words", analyzer)
    return index


def searcher(engine, folder):
    """A function from segmented queries to each one's top 10 ids and scores."""
    if engine == "tantivy":
        return _tantivy_searcher(folder)
    bm25s = import_bm25s(with_numba=engine == "bm25s-numba")
    model = bm25s.BM25.load(folder, mmap=engine == "bm25s", show_progress=False)
    model.backend = "numba" if engine == "bm25s-numba" else "numpy"
    ids = json.loads(Path(folder, "ids.json").read_text())

    def run(queries):
        tokens = bm25s_tokens(bm25s, queries, return_ids=False)
        found = model.retrieve(tokens, k=10, n_threads=CORES, show_progress=False)
        return [
            [(ids[number], score) for number, score in zip(*row, strict=True)]
            for row in zip(found.documents.tolist(), found.scores.tolist(), strict=True)
        ]

    return run


def _tantivy_query(schema, words):
    from tantivy import Occur, Query

    terms = dict.fromkeys(re.findall(TOKEN, words.lower().replace("_", "ǀ")))
    return Query.boolean_query(
        [(Occur.Should, Query.term_query(schema, "body", term, "freq")) for term in terms]
    )


def _tantivy_searcher(folder):
    from concurrent.futures import ThreadPoolExecutor

    import tantivy

    index = _with_tokenizer(tantivy.Index.open(folder))
    reader, schema = index.searcher(), index.schema

    def one(query):
        hits = reader.search(_tantivy_query(schema, query), 10, count=False).hits
        return [(reader.doc(address)["id"][0], score) for score, address in hits]

    def run(queries):
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(one, queries))

    return run


def search(engine, segmenter, folder, query):
    """Print a TREC run, and on standard error the seconds that it took after start-up."""
    keys, queries = read_source(query) if os.path.isfile(query) else (["1"], [query])
    run = searcher(engine, folder)
    if engine == "bm25s-numba":
        run(segmented(queries[:2], segmenter))  # compiling is start-up
    started = time.perf_counter()
    rankings = run(segmented(queries, segmenter))
    print(time.perf_counter() - started, file=sys.stderr)
    for key, ranking in zip(keys, rankings, strict=True):
        for rank, (document, score) in enumerate(ranking, 1):
            print(key, "Q0", document.replace(" ", "%20"), rank, score, engine)


def snippet_searcher(source, folder):
    """pyvi + tantivy with stored text: a function from a query to ten hits with snippets."""
    import tantivy
    from pyvi import ViTokenizer

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("body", stored=True, tokenizer_name="words", index_option="freq")
    Path(folder).mkdir()
    index = _with_tokenizer(tantivy.Index(schema.build(), str(folder)))
    writer = index.writer(256_000_000, CORES)
    for key, words in source:
        writer.add_document(tantivy.Document(id=key, body=words.replace("_", "ǀ")))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    reader, schema = index.searcher(), index.schema

    def search(text):
        query = _tantivy_query(schema, ViTokenizer.tokenize(text))
        snippets = tantivy.SnippetGenerator.create(reader, query, schema, "body")
        documents = (reader.doc(at) for _, at in reader.search(query, 10, count=False).hits)
        return [(hit["id"][0], snippets.snippet_from_doc(hit).to_html()) for hit in documents]

    return search


def tokenize(file):
    print(*segmented(Path(file).read_text("utf-8").split("\n"), "pyvi"), sep="\n", end="")


if __name__ == "__main__":
    {"tokenize": tokenize, "index": index, "search": search}[sys.argv[1]](*sys.argv[2:])
