"""A title is useful, or else is the file's name."""

import docx
import pytest

from tests import savers
from tests.helpers import nfd
from tfidf_cli.readers.formats import read_content

MOTTO = "CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\nĐộc lập - Tự do - Hạnh phúc"
DATE = "Hà Nội, ngày 05 tháng 3 năm 2020"


@pytest.mark.parametrize(
    ("text", "title", "fields"),
    [
        (
            f"CHÍNH PHỦ\n{MOTTO}\nSố: 30/2020/NĐ-CP\t{DATE}\n\nNGHỊ ĐỊNH\nVỀ CÔNG TÁC\nVĂN THƯ\n"
            "Căn cứ Luật số 7/2015/QH13 ngày 19 tháng 6 năm 2015",
            "Nghị định 30/2020/NĐ-CP Về công tác văn thư",
            {"kind": "Nghị định", "number": "30/2020/NĐ-CP", "date": "2020-03-05"},
        ),
        (
            f"QUỐC HỘI\nBộ luật số: 45/2019/QH14\n{MOTTO}\nBỘ LUẬT\nLAO ĐỘNG\nChương I",
            "Bộ luật 45/2019/QH14 Lao động",
            {"kind": "Bộ luật", "number": "45/2019/QH14"},
        ),
        (
            f"SỞ Y TẾ\nSố: 402 /SYT-NVY\nV/v tăng cường\nquản lý chất thải\n{MOTTO}\n"
            f"{DATE}\nKính gửi:",
            "Công văn 402/SYT-NVY về việc tăng cường quản lý chất thải",
            {"kind": "Công văn", "number": "402/SYT-NVY", "date": "2020-03-05"},
        ),
        (
            "Thông tư\nSố 12/2000/TT-BTC\nVề việc hoàn thuế\nCăn cứ Luật thuế",
            "Thông tư 12/2000/TT-BTC về việc hoàn thuế",
            {"kind": "Thông tư", "number": "12/2000/TT-BTC"},
        ),
        (f"{MOTTO}\nĐƠN XIN NGHỈ\nKính gửi: Giám đốc\nTheo Quyết định số 5/QĐ-GĐ", "", {}),
        ("Ghi chú\nNghị định 30/2020/NĐ-CP\nSố: 3", "", {}),
    ],
    ids="decree code letter old form mention".split(),
)
@pytest.mark.parametrize("form", [str, nfd])
def test_an_official_document(text, title, fields, form):
    content = read_content(form(text).encode(), "a.txt")
    assert (content.title, content.fields) == (title, fields)


@pytest.mark.parametrize(
    ("claimed", "heading", "title"),
    [
        ("Kế hoạch tuyển dụng", "", "Kế hoạch tuyển dụng"),
        ("Biên bản họp cũ", "", ""),
        ("Biên bản họp cũ", "Nội quy cơ quan", "Nội quy cơ quan"),
        ("", "Độc lập - Tự do - Hạnh phúc", "Kế hoạch Tuyển dụng"),
        ("", "UBND TỈNH NAM ĐỊNH", ""),
        ("", "TRƯỜNG ĐẠI HỌC HUẾ", ""),
        ("", "Mục lục", ""),
        ("", "1. Giới thiệu", ""),
    ],
)
def test_properties_and_headings(claimed, heading, title):
    document = docx.Document()
    document.core_properties.title = claimed
    document.add_heading(heading)
    document.add_paragraph("KẾ HOẠCH TUYỂN DỤNG")
    assert read_content(savers.saved(document), "a.docx").title == title
