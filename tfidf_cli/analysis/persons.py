"""People's full names, which the segmenter often cuts into several words."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from tfidf_cli.analysis.analyzer import Terms
from tfidf_cli.analysis.offsets import TextRange
from tfidf_cli.analysis.spelling import unaccent

_FAMILY_NAMES = (
    "nguyễn trần lê phạm hoàng huỳnh phan vũ võ đặng bùi đỗ hồ ngô dương lý đinh đoàn đào trịnh "
    "trương lâm mai lương lưu tạ hà cao tô chu châu thái phùng vương tống quách kiều triệu tăng "
    "tôn la mạc nghiêm lại thân văn doãn khổng diệp"
).split()
_FAMILY = frozenset([*_FAMILY_NAMES, *map(unaccent, _FAMILY_NAMES)])
# In lower case, only the commonest are taken for names, and only before these.
_PLAINLY_FAMILY = frozenset([*_FAMILY_NAMES[:15], *map(unaccent, _FAMILY_NAMES[:8])])
_MIDDLE = frozenset(["văn", "thị", "van", "thi"])
_SHORTEST, _LONGEST = 3, 4  # syllables


def full_names(
    terms: Terms, text: str, spans: Sequence[TextRange], is_word: Callable[[list[str]], bool]
) -> Iterator[range]:
    """The places of each full name. One that runs on into other capitals keeps its start."""
    syllables, done = terms.syllables, 0
    for start, first in enumerate(syllables):
        if first not in _FAMILY or start < done:
            continue
        stop = terms.paired.index(False, start) + 1
        places = range(start, min(stop, start + _LONGEST + 1))
        capitals = list(takewhile(lambda at: text[slice(*spans[at])].istitle(), places))
        ends_a_word = start > 0 and is_word(syllables[start - 1 : start + 1])
        if len(places) < _SHORTEST or (ends_a_word and not capitals):
            continue
        has_middle = syllables[start + 1] in _MIDDLE
        may_be_places = len(capitals) > _SHORTEST and first not in _PLAINLY_FAMILY  # two in a row
        is_other = may_be_places or is_word(syllables[start : start + 2])
        if len(capitals) >= _SHORTEST and (has_middle or not is_other):
            done = start + (len(capitals) if len(capitals) <= _LONGEST else _SHORTEST)
        elif first in _PLAINLY_FAMILY and has_middle:
            may_be_words = first != "nguyễn" and is_word(syllables[start + 1 : start + 3])
            done = start if may_be_words else start + _SHORTEST  # as in `giá trần thị trường`
        if done > start:
            yield range(start, done)
