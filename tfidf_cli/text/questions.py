"""The words that make a sentence a question, and that its answer rarely holds."""

from collections import defaultdict

from tfidf_cli.text.spelling import unaccent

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


def question_places(syllables: list[str]) -> set[int]:
    """The places of the syllables that only ask."""
    return {
        place
        for start, syllable in enumerate(syllables)
        if syllable in _BY_FIRST_SYLLABLE
        for phrase in _BY_FIRST_SYLLABLE[syllable]
        if syllables[start : start + len(phrase)] == phrase
        for place in range(start, start + len(phrase))
    }


def accented_questions(syllables: list[str]) -> dict[int, str]:
    """By place, the accents of words that ask. Documents seldom have those, so cannot tell."""
    bare = list(map(unaccent, syllables))
    return {
        start + step: syllable
        for phrase in map(str.split, [*_PHRASES, *_HOW_MANY])
        if unaccent(" ".join(phrase)) not in ("dau", "may")
        for start in range(len(bare))
        if bare[start : start + len(phrase)] == list(map(unaccent, phrase))
        for step, syllable in enumerate(phrase)
    }
