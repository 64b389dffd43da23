"""A hit shows its answer, and its best passage has a part in its score."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import marked, names, nfd, ranking
from tfidf_cli.query.families import PASSAGE_DEPTH

ROUTINE = "Mọi người giữ sạch bàn ghế, tắt đèn khi ra về và báo cho bảo vệ nếu thấy người lạ."
QUESTION = "trưởng phòng được khoán tiền điện thoại bao nhiêu"
LEAVE = "Nhân viên được nghỉ việc riêng có lương trong các trường hợp sau:"


def rules(article, before=8):
    routine = [f"Điều {number}. Trật tự khu {number}\n{ROUTINE}" for number in range(1, 20)]
    return "\n\n".join([*routine[:before], f"Điều 40. Chế độ\n{article}", *routine[before:]])


def sheet(rows):
    table = "".join(f"{7000 + row},{1000 + 7 * row},,Khách {row}\n" for row in range(rows))
    return f"CÔNG NỢ SAO BIỂN,,,\nSố HĐ,Tiền hàng,Đã trả,Người mua\n{table}"


@pytest.mark.parametrize("written", [str, nfd])
def test_the_passage_is_the_article_and_the_snippet_its_whole_sentence(indexed, written):
    answer = "Trưởng phòng được khoán tiền điện thoại, " + "tính theo tháng, " * 12 + "là 250.000."
    text = written(rules(f"{ROUTINE} {answer} {ROUTINE * 3}"))
    (hit,) = indexed({"a": text}).search(QUESTION)
    assert hit.snippet.text == written(answer)
    assert hit.passage.text == written(f"Điều 40. Chế độ\n{ROUTINE} {answer} {ROUTINE * 3}")
    assert (hit.passage.line, hit.snippet.line) == (25, 26)
    assert marked(hit.passage) == marked(hit.snippet)
    assert marked(hit.snippet) == [written("Trưởng phòng được khoán tiền điện thoại")]


def test_a_snippet_never_runs_into_the_next_article(indexed):
    (hit,) = indexed({"a": rules("Khoán xăng.")}).search("khoán xăng")
    assert hit.snippet.text == "Khoán xăng."


def test_a_list_follows_the_line_that_opens_it(indexed):
    (hit,) = indexed({"a": rules(f"{LEAVE}\na) Kết hôn: 03 ngày;\nb) Con cưới: 01 ngày.")}).search(
        "nghỉ việc riêng có lương"
    )
    assert hit.snippet.text.splitlines() == [LEAVE, "a) Kết hôn: 03 ngày;", "b) Con cưới: 01 ngày."]
    assert hit.opener is None


@pytest.mark.parametrize("markers", ["a) b) c) d) đ) e)", "1. 2. 3. 4. 5. 6.", "- - - - - -"])
def test_an_item_of_a_long_list_comes_with_its_opener(indexed, tfidf, markers):
    *others, last = markers.split()
    items = [*(f"{marker} {ROUTINE * 3}" for marker in others), f"{last} Hiến máu: 01 ngày."]
    (hit,) = indexed({"a": rules("\n".join([LEAVE, *items]))}).search("hiến máu")
    assert (hit.snippet.text, hit.opener) == (items[-1], LEAVE)
    assert LEAVE not in hit.passage.text
    assert LEAVE in tfidf("search", "hiến máu").out


def test_a_row_is_a_passage_under_its_title_and_header(indexed, tfidf):
    index = indexed({"so.csv": sheet(300), "b": "khác"})
    (hit,) = index.search("công nợ sao biển tiền hàng 7242")
    assert hit.cells == {
        "Số HĐ": "7242",
        "Tiền hàng": "2694",
        "Đã trả": "",
        "Người mua": "Khách 242",
    }
    assert (hit.location.row, marked(hit.passage)) == (245, ["7242"])
    assert "Số HĐ: 7242 | Tiền hàng: 2694 | Người mua" in tfidf("search", "sao biển 7242").out
    (hit,) = index.search("sao biển")
    assert hit.cells is None
    assert "7001" in hit.passage.text


def test_a_tables_heading_counts_for_its_rows_and_is_shown(indexed):
    def table(what, amount):
        rows = f"| Giám đốc | {2 * amount} |\n| Trưởng phòng | {amount} |"
        return f"Mức khoán {what}:\n\n| Chức vụ | Mức |\n| --- | --- |\n{rows}\n\n"

    index = indexed({"a.md": f"# Quy chế\n\n{table('xăng xe', 400)}{table('điện thoại', 250)}"})
    (hit,) = index.search("điện thoại trưởng phòng")
    assert hit.cells == {"Chức vụ": "Trưởng phòng", "Mức": "250"}
    assert hit.opener == "Mức khoán điện thoại:"
    assert "400" in index.search("khoán xăng xe")[0].passage.text


def test_a_row_is_a_line_although_its_table_is_one_paragraph(indexed):
    (hit,) = indexed({"a.md": "Mã | Chức vụ\n704 | Giám đốc\n705 | Kế toán\n"}).search("705")
    assert hit.cells == {"Mã": "705", "Chức vụ": "Kế toán"}


def test_a_cell_may_have_several_lines(indexed):
    text = 'Mã,"Địa\nchỉ",Tên\n1,"Số 5\nLê Lợi",An\n2,"Số 9\nHai Bà",Bình\n3,Huế,Chi\n'
    (hit,) = indexed({"a.csv": text}).search("hai bà")
    assert " ".join(str(hit.cells).split()).replace("\\n", " ") == str(
        {"Mã": "2", "Địa chỉ": "Số 9 Hai Bà", "Tên": "Bình"}
    )


def test_a_match_in_the_title_is_highlighted(indexed):
    (hit,) = indexed({"a.md": "# Sổ tay nhân viên\n\nGiờ làm."}).search("nhan vien")
    assert [hit.title[slice(*span)] for span in hit.title_highlights] == ["nhân viên"]


def test_the_terminal_prints_the_first_passage_whole_and_sentences_of_the_rest(indexed, tfidf):
    sentence = (
        "Khoán xăng cho cả năm học được tính theo quãng đường thực tế mà nhân viên đã đi công tác."
    )
    indexed({name: rules(f"Mở đầu {name}. {sentence}") for name in ("một", "hai")})
    out = " ".join(tfidf("search", "khoán xăng").out.split())
    assert (out.count("Mở đầu"), out.count(sentence)) == (1, 2)


def test_the_words_of_a_question_count_for_more_where_they_stand_together(indexed):
    parts = ["Trưởng phòng họp.", "Ai được khoán.", "Tiền điện thoại tăng."]
    apart = f"\n\n{rules('')}\n\n".join(parts * 2)
    together = f"\n\n{rules('')}\n\n".join(["", " ".join(parts), "", "", "", ""])
    index = indexed({"apart": apart, "together": together, "other": ROUTINE})
    assert names(index.search(QUESTION)) == ["together", "apart"]
    assert names(index.search("trưởng phòng điện thoại")) == ["apart", "together"]


@pytest.fixture
def many(indexed):
    return indexed(
        {
            f"{at:02}": rules("Trưởng phòng được khoán tiền. " * (at % 4), at % 9)
            + "\n\nĐiều 50. Khác\n"
            + "Điện thoại. " * (at % 11)
            for at in range(PASSAGE_DEPTH + 20)
        }
    )


def test_no_option_of_paging_changes_a_score(many):
    whole = ranking(many.search(QUESTION, 99))
    pages = [many.search(QUESTION, 7, offset=at, snippets=at % 2 == 0) for at in range(0, 42, 7)]
    assert [entry for page in pages for entry in ranking(page)] == whole
    assert ranking(many.search(QUESTION, 1)) == whole[:1]
    by_size, by_score = (many.search(QUESTION, 99, all=True, sort=s) for s in ("size", None))
    assert dict(ranking(by_size)) == dict(ranking(by_score))
    assert [(key, round(score, 9)) for key, score in next(many.rank_many([QUESTION], 99))] == whole
    assert pages[1][0].passage is None


def test_the_passages_part_is_split_by_word_and_explained(many):
    hits, explanation = many.search(QUESTION, 99), many.explain(QUESTION, 99)
    assert (
        PASSAGE_DEPTH
        <= sum(bool(document.passage) for document in explanation.documents)
        < len(hits)
    )
    for column, (hit, explained) in enumerate(zip(hits, explanation.documents, strict=True)):
        assert sum(term.score for term in hit.terms) == pytest.approx(hit.score)
        parts = [family.weight * family.documents[column].score for family in explanation.families]
        assert sum(parts) == pytest.approx(hit.score) == explained.score
        assert sum(parts[-2:]) == pytest.approx(explained.passage.part if explained.passage else 0)
    assert explanation.documents[0].passage.text == hits[0].passage.text
    assert "The best passage of hit 1" in str(many.explain(QUESTION))


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("clause", [1, 4, 8])
def test_a_cited_clause_is_shown_from_whichever_piece_has_it(indexed, passages, clause):
    clauses = [
        f"{number}. Việc thứ {'abcdefgh'[number - 1]}: {ROUTINE * 3}" for number in range(1, 9)
    ]
    text = "LUẬT NUÔI MÈO\n\nĐiều 1. Phạm vi\nVề mèo.\n\nĐiều 2. Nghĩa vụ\n" + "\n".join(clauses)
    index = indexed({"Luật Nuôi mèo": text, "b": "khác"}, passages=passages)
    hit = index.search(f"khoản {clause} điều 2 luật nuôi mèo")[0]
    assert hit.snippet.text.startswith(clauses[clause - 1][:20])
    assert hit.parent == ("docs/Luật Nuôi mèo.txt" if passages else None)


def test_a_parents_id_admits_its_passages(indexed):
    index = indexed({"a": rules("Khoán xăng."), "b": rules("Khoán xăng.")}, passages=True)
    index.upsert([{"id": "r", "text": rules("Khoán xăng.")}], passages=True)
    parents = {hit.parent for hit in index.search("khoán xăng")}
    assert parents == {"docs/a.txt", "docs/b.txt", "r"}
    for parent in parents:
        assert [hit.parent for hit in index.search("khoán xăng", within=parent)] == [parent]


def test_a_name_of_ordinary_words_lifts_a_hit_without_drowning_them(help_centre):
    first, second = help_centre.search("quên mật khẩu", 2)
    (name,) = (term for term in first.terms if "(its name)" in term.term)
    assert second.score - first.score + name.score < name.score < 0.4 * first.score


def test_a_name_leads_although_only_other_texts_have_its_words(indexed):
    index = indexed(
        {"Báo cáo thuế": ROUTINE, "b.md": "# Nộp báo cáo thuế\n" + "Báo cáo thuế. " * 9}
    )
    assert names(index.search("báo cáo thuế")) == ["Báo cáo thuế", "b"]


LINES = [
    "Điều 3. Tên",
    "",
    "a) mèo;",
    "x | mèo | 7",
    "chó " * 90,
    "mèo, " * 70,
    nfd("mèo ốm."),
    "=",
]


@pytest.mark.slow
@settings(max_examples=120)
@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_a_passage_is_a_short_piece_of_the_text_with_every_match_lit(indexed, lines):
    text = "\n".join([*lines, "mèo"])
    (hit,) = indexed({"a": text}).search("mèo")
    for shown in (hit.passage, hit.snippet):
        from_its_line = "\n".join(text.split("\n")[shown.line - 1 :])
        assert 0 <= from_its_line.find(shown.text) < len(text.split("\n")[shown.line - 1])
        assert nfd(" ".join(marked(shown))).split() == re.findall(nfd("mèo"), nfd(shown.text)) != []
    assert len(hit.passage.text.replace("|", "").replace("=", "").split()) <= 200
