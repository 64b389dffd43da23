"""Finds which runs of a text are in an old font or mangled, and has `old_fonts.py` convert them.

Every word is read in every encoding. A decoder scores when it gives a possible syllable, and a
change of encoding between two words costs a little, so the best path through the text changes
only where several words ask for it. A decoder is then used only if it turns nonsense into
Vietnamese, which French, formulas and code never become.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from tfidf_cli.readers.encodings.language import WORD, fluency, has_syllable_shape, is_word
from tfidf_cli.readers.encodings.old_fonts import DECODERS

_NAMES, _AS_IT_IS = list(DECODERS), 0
_BLOCK_BYTES = 1 << 20
_IMPOSSIBLE = -9.0
_CHANGE_IN_A_LINE, _CHANGE_AT_A_LINE = 0.9, 0.7  # two words pay for a change and a change back
_FEWEST_CLUES, _PLENTY = 2, 12  # distinct words
_SHORT_TEXT = 200  # bytes
_NEEDLESS_CHANGE = 0.01
_FLUENT = 0.6
_SAMPLE = 2000  # runs

# In UTF-8: a Latin-1 letter that Vietnamese lacks, or two that it has, side by side.
_ODD_LETTER = re.compile(
    rb"\xc3(?:[\x84-\x87\x8b\x8e-\x91\x96-\x98\x9b\x9c\x9e\x9f\xa4-\xa7\xab\xae-\xb1\xb6-\xb8"
    rb"\xbb\xbc\xbe\xbf]|.\xc3)"
)
_ODD_SYMBOL = re.compile(rb"\xc2[\xa1-\xbf]")
_RUN = re.compile("([^ \t\n\f\u2029]+)")
_NEARBY = 40  # bytes on either side of an odd letter
_SIDE_BY_SIDE = re.compile("[\x80-\xff]{2}")
# Western uses of the signs that old fonts take for letters: m², µg, 5°C, m×n, «so», or any alone.
_SYMBOL_IN_USE = re.compile(
    r"[a-zA-Z]{0,2}[¹²³½]|µ[a-zA-Z]|[°º][CFKNSEW]|[nN][°º]|[a-zA-Z]{0,2}[×÷·±][a-zA-Z]?|.|[«»]\w*[«»]"
)


def repair(text: bytes, preferred: str | None = None) -> bytes:
    """Convert old fonts in UTF-8 text, keeping its lines. `preferred` needs less proof."""
    if len(text) <= _BLOCK_BYTES:
        return _mended(text, preferred) or text
    blocks = list(_blocks(text))
    mended = {block.start: new for block in blocks if (new := _mended(text[block], preferred))}
    return b"".join(mended.get(block.start) or text[block] for block in blocks) if mended else text


def _blocks(text: bytes) -> Iterator[slice]:
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        yield slice(start, stop)
        start = stop


def _mended(block: bytes, preferred: str | None) -> bytes | None:
    """Convert the old fonts in one block of text. Return None if nothing changes."""
    if not (is_suspect(block) or (preferred in DECODERS and not block.isascii())):
        return None
    pieces = _RUN.split(block.decode())  # white space and runs, in turn
    places = [at for at in range(1, len(pieces), 2) if not pieces[at].isascii()]
    gaps = ("".join(pieces[before + 1 : at]) for before, at in pairwise([-1, *places]))
    costs = [_CHANGE_AT_A_LINE if "\n" in gap or "|" in gap else _CHANGE_IN_A_LINE for gap in gaps]
    first = _NAMES.index(preferred) if preferred in DECODERS else _AS_IT_IS
    path = _best_path([_scores(pieces[at]) for at in places], costs, first)

    # A run of plain ASCII goes with the run before it, or at the start with the first.
    places_of: defaultdict[int, list[int]] = defaultdict(list)
    for decoder, (start, stop) in zip(path, pairwise([1, *places[1:], len(pieces)]), strict=False):
        places_of[decoder] += range(start, stop, 2)
    for decoder, run_places in places_of.items():
        runs = [pieces[at] for at in run_places]
        is_used = _is_borne_out(runs, decoder, is_preferred=decoder == first)
        for at in run_places:
            pieces[at] = _read(pieces[at], decoder if is_used else _AS_IT_IS)
    mended = "".join(pieces).encode()
    return None if mended == block else mended


def is_suspect(block: bytes) -> bool:
    """Whether a block may need repair, judged quickly from only its words with odd letters."""
    clues: set[str] = set()
    for pattern in (_ODD_LETTER, _ODD_SYMBOL) if b"\xc2" in block else (_ODD_LETTER,):
        for odd in pattern.finditer(block):
            before = block[max(odd.start() - _NEARBY, 0) : odd.start()]
            after = block[odd.start() : odd.start() + _NEARBY]
            run = before.rpartition(b" ")[2] + after.partition(b" ")[0]
            if any(map(_is_odd, _clues_in(run.decode(errors="ignore")))):
                for nearby in _RUN.findall((before + after).decode(errors="ignore")):
                    clues |= _clues_in(nearby)
                if _are_enough(clues, is_all=len(block) < _SHORT_TEXT):
                    return True
    return False


@lru_cache(maxsize=1 << 16)
def _clues_in(run: str) -> frozenset[str]:
    """The words of a run that are syllables only when read in another encoding."""
    joined = run if run.isascii() else run.replace("-", "\xad")  # as TCVN3's ư is often shown
    words = [
        word
        for word in {*WORD.findall(run), *WORD.findall(joined)}
        if not word.isascii() and has_syllable_shape(word)
    ]
    clues = frozenset(word for word in words if not _is_sound(word))
    return clues if clues and 1 in _scores(run) else frozenset()


def _is_odd(word: str) -> bool:
    return any(pattern.search(word.encode()) for pattern in (_ODD_LETTER, _ODD_SYMBOL))


def _are_enough(clues: set[str], is_all: bool) -> bool:
    """Whether the clues, words that only another encoding makes syllables of, prove an old font."""
    # One will do in a short text if it has two Western letters in a row, as `Nôòi` does.
    is_plain = is_all and any(map(_SIDE_BY_SIDE.search, clues))
    return is_plain or (len(clues) >= _FEWEST_CLUES and any(map(_is_odd, clues)))


@lru_cache(maxsize=1 << 15)
def _read(run: str, decoder: int) -> str:
    return DECODERS[_NAMES[decoder]](run) or run


@lru_cache(maxsize=1 << 15)
def _scores(run: str) -> tuple[float, ...]:
    """For each decoder, the share of a run's accented words that it makes syllables of."""
    texts = [read(run) for read in DECODERS.values()]
    scores = [_IMPOSSIBLE if text is None else _share_of_syllables(text) for text in texts]
    if _is_sound(run):  # then it changes only with its neighbours on both sides
        return tuple(
            1 if text == run else score - _NEEDLESS_CHANGE
            for text, score in zip(texts, scores, strict=True)
        )
    return tuple(scores)


def _is_sound(run: str) -> bool:
    words = WORD.findall(run)
    return all(word.isascii() or is_word(word) or _SYMBOL_IN_USE.fullmatch(word) for word in words)


def _share_of_syllables(run: str) -> float:
    joined = run if run.isascii() else run.replace("-", "\xad")  # as TCVN3's ư is often shown
    words = [word for word in {*WORD.findall(run), *WORD.findall(joined)} if not word.isascii()]
    return sum(map(is_word, words)) / len(words) if words else 1


def _best_path(scores: list[tuple[float, ...]], costs: list[float], first: int) -> list[int]:
    """Choose each run's decoder by Viterbi's algorithm. All changes at a place cost alike."""
    decoders = range(len(_NAMES))
    totals = tuple(0.0 if decoder == first else -_CHANGE_AT_A_LINE for decoder in decoders)
    history = []
    for run_scores, cost in zip(scores, costs, strict=True):
        history.append(totals)
        totals = _step(totals, run_scores, cost)
    decoder, path = totals.index(0), []
    for totals, cost in zip(reversed(history), reversed(costs), strict=True):
        path.append(decoder)
        if totals[decoder] < -cost:
            decoder = totals.index(0)
    return path[::-1]


@lru_cache(maxsize=1 << 12)
def _step(totals: tuple[float, ...], scores: tuple[float, ...], cost: float) -> tuple[float, ...]:
    """Take one Viterbi step. Totals count from the best one, so that the same steps recur."""
    after = [max(total, -cost) + score for total, score in zip(totals, scores, strict=True)]
    best = max(after)
    return tuple(round(total - best, 9) for total in after)


def _is_borne_out(runs: list[str], decoder: int, is_preferred: bool) -> bool:
    """Whether a decoder turns enough of these runs into Vietnamese to be used."""
    accented = (run for run in set(runs) if len(run) > 1 and not run.isascii())
    sound = {run for run in accented if _scores(run)[decoder] > 0.9}
    clues = {clue for run in sound for clue in _clues_in(run)}
    counts = fluency(" ".join(_read(run, decoder) for run in runs[:: len(runs) // _SAMPLE + 1]))
    if 4 * counts.faults > counts.accented:
        return False
    if is_preferred:
        return True
    if not _are_enough(clues, is_all=counts.overall == 1):
        return False
    # Among code or English, the accented words must speak for themselves.
    return counts.overall >= _FLUENT or (len(sound) >= _PLENTY and len(clues) > _FEWEST_CLUES)
