"""The words that make a sentence a question, and that its answer rarely holds."""

from collections import defaultdict
from collections.abc import Sequence

from tfidf_cli.analysis.offsets import TextRange
from tfidf_cli.analysis.spelling import has_accents, unaccent

_PHRASES = (
    "gì, nào, đâu, mấy, là gì, là ai, của ai, do ai, bao nhiêu, bao lâu, bao giờ, khi nào, ở đâu, "
    "như thế nào, thế nào, ra sao, tại sao, vì sao, làm sao, hay không, phải không, đúng hay sai"
).split(", ")
_HOW_MANY = [
    "thứ mấy",
    *(f"mấy {unit}" for unit in "giờ ngày tuần tháng năm tuổi lần loại".split()),
]
_COURTESIES = [
    *"ạ, nhỉ, cho hỏi, xin hỏi".split(", "),
    *(
        f"cho {who} {verb}"
        for who in "tôi mình em e anh chị cháu".split()
        for verb in ("hỏi", "xin")
    ),
]
# Without accents these are also `não`, `đầu`, `dầu`, `máy` and so on.
_AMBIGUOUS = ("nao", "dau", "may", "o dau", "a", "nhi", "cho hoi")
_ASKING = [*_PHRASES, *_COURTESIES]

_BY_FIRST_SYLLABLE: defaultdict[str, list[list[str]]] = defaultdict(list)
for _phrase in sorted({*_ASKING, *map(unaccent, _ASKING)}.difference(_AMBIGUOUS)):
    _BY_FIRST_SYLLABLE[_phrase.split()[0]].append(_phrase.split())


def question_places(syllables: list[str], text: str, spans: Sequence[TextRange]) -> frozenset[int]:
    """The places of the syllables that only ask. `spans` say where each is in the `text`."""
    runs = (
        range(start, start + len(phrase))
        for start, syllable in enumerate(syllables)
        if syllable in _BY_FIRST_SYLLABLE
        for phrase in _BY_FIRST_SYLLABLE[syllable]
        if syllables[start : start + len(phrase)] == phrase
    )
    return frozenset(at for run in runs if _asks(run, syllables, text, spans) for at in run)


def _asks(run: range, syllables: list[str], text: str, spans: Sequence[TextRange]) -> bool:
    """Whether a run of syllables asks. Capitals, or accents elsewhere, show `La Gi` is a town."""
    is_capitalised = run[-1] > 0 and text[slice(*spans[run[-1]])].istitle()
    if " ".join(syllables[run.start : run.stop]) in _ASKING:
        return not is_capitalised or text.istitle() or text[: spans[run[-1]][0]].strip()[-1] in ".?"
    return not is_capitalised and not any(map(has_accents, syllables))


def accented_questions(syllables: list[str]) -> dict[int, str]:
    """The accented form of each syllable that asks, by place. Documents seldom have these."""
    bare = list(map(unaccent, syllables))
    return {
        start + step: syllable
        for phrase in map(str.split, [*_PHRASES, *_HOW_MANY])
        if unaccent(" ".join(phrase)) not in ("dau", "may")
        for start in range(len(bare))
        if bare[start : start + len(phrase)] == list(map(unaccent, phrase))
        for step, syllable in enumerate(phrase)
    }
