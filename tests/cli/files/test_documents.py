import io
import zipfile
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image

from sklearn_lsa.files import limits
from sklearn_lsa.files.documents.formats import as_plain_text, extract, read_document
from sklearn_lsa.files.documents.rubric import read_rubrics
from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.options import ReadOptions


def words(path):
    return as_plain_text(read_document(path)).split()


def read(files, **options):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return read_submissions(Path("a.zip"), ReadOptions(**options), "optional")


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf", "rtf", "html"])
def test_every_format_gives_the_words_without_header_or_page_number(
    saved, heart, suffix
):
    ending = "It’s a “pump”, said Muñoz: x < 5 & y > 2."
    assert (
        words(saved / f"essay.{suffix}")
        == " ".join([*heart.essays[:2], ending]).split()
    )


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf"])
def test_tracked_changes_are_accepted_and_comments_left_out(saved, suffix):
    expected = "The heart has four chambers. It beats all day."
    assert words(saved / f"edited.{suffix}") == expected.split()


def test_markdown():
    Path("a.md").write_text("# Heart\n\nIt *pumps* [blood](b.html), 5 * 3.\n\n- Fast")
    assert " ".join(words(Path("a.md"))) == "Heart It pumps blood, 5 * 3. Fast"


def test_what_cannot_be_read_gets_a_row_and_a_reason(saved, monkeypatch):
    scan, part = io.BytesIO(), io.BytesIO()
    Image.new("L", (60, 80)).save(scan, "pdf")
    with (
        pdfium.PdfDocument(saved / "essay.pdf") as typed,
        pdfium.PdfDocument(scan.getvalue()) as page,
    ):
        typed.import_pages(page)
        typed.save(part)
    assert extract("a.pdf", part.getvalue())[1] == ["a part could not be read"]
    monkeypatch.setattr(limits, "MAX_MARKUP_BYTES", 5000)
    monkeypatch.setattr(limits, "MAX_ESSAY_LENGTH", 1000)
    reasons = {
        "cut.docx": ((saved / "essay.docx").read_bytes()[:900], "damaged"),
        "cut.pdf": (b"%PDF-1.4 broken", "damaged"),
        "fine.txt": ("It beats.", ""),
        "large.docx": ((saved / "essay.docx").read_bytes(), "over the limit"),
        "locked.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        "locked.pdf": ((saved / "locked.pdf").read_bytes(), "password"),
        "long.txt": ("word " * 300, "1,000 characters"),
        "old.doc": (b"", "save it as .docx"),
        "part.pdf": (part.getvalue(), ""),
        "pasted.html": ("<p>Ann Lee</p><img src='a.jpg'>", "photo"),
        "photo.JPG": (b"", "photo"),
        "scan.pdf": (scan.getvalue(), "scan"),
    }
    found = read({name: content for name, (content, _) in reasons.items()})
    assert found.table.texts(0) == list(reasons)
    for problem, (_, reason) in zip(
        found.essays["problem"], reasons.values(), strict=True
    ):
        assert reason in problem
        assert bool(reason) == bool(problem)


def test_only_essays_are_rows_and_numbers_sort_as_numbers():
    others = ["__MACOSX/._a.txt", "b/.DS_Store", "~$a.docx", "b/", "grades.xlsx"]
    mac_name = "Zoë.txt".encode().decode("cp437")
    found = read(
        dict.fromkeys(["Essay 10.txt", mac_name, "essay 2.txt", *others], "Hi")
    )
    assert found.table.texts(0) == ["essay 2.txt", "Essay 10.txt", "Zoë.txt"]
    assert found.table.notes == ["a.zip: left out, as no essays: grades.xlsx."]


def test_canvas_adds_a_heading_that_is_no_part_of_the_essay():
    page = "<body>\n<h1>Heart: Jo Doe</h1>\n<div><p>It beats.</p></div></body>"
    found = read({"doejo_12_text.html": page, "leeann_13_link.html": page})
    assert found.essays["text"].tolist() == ["It beats.", ""]


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_DOCUMENTS", "files"), ("MAX_FOLDER_BYTES", "MB")]
)
def test_limits_on_a_zip(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(ValueError, match=f"{message}, (and )?the limit"):
        read({"a.txt": "It beats.", "b.txt": "It rests."})


def test_a_zip_that_is_broken_or_has_no_essays():
    with pytest.raises(ValueError, match=r"png .not read: it is a scan"):
        read({"a.png": ""})
    Path("b.zip").write_text("PK")
    with pytest.raises(ValueError, match="damaged"):
        read_submissions(Path("b.zip"), ReadOptions(), "optional")


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf"])
def test_a_rubric_is_its_list(saved, heart, suffix):
    (rubric,) = read_rubrics(saved / f"rubric.{suffix}", ReadOptions()).values()
    assert rubric.points == [[point] for point in heart.expectations[:3]]
    assert rubric.question == "How does the heart work?"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.txt",
            "Heart rubric\nIt pumps. | It pushes.\nIt has valves.\n"
            "Misconception: It thinks.",
        ),
        (
            "a.md",
            "# Heart\n\n1. It pumps. | It pushes.\n2. It has valves.\n\n"
            "## Misconceptions\n\n- It thinks.",
        ),
        (
            "a.csv",
            "No,Point,Marks\n1,It pumps. | It pushes.,2\n2,It has valves.,1\n"
            "3,Misconception: It thinks.,0",
        ),
        (
            "a.html",
            "<table><tr><td>Point</td><td>Marks</td></tr><tr><td>It pumps. | It pushes."
            "</td><td>2</td></tr><tr><td>It has valves.</td><td>1</td></tr></table>"
            "<p>Misconception: It thinks.</p>",
        ),
    ],
)
def test_ways_to_write_a_rubric(name, content):
    Path(name).write_text(content)
    (rubric,) = read_rubrics(Path(name), ReadOptions()).values()
    assert rubric.points == [["It pumps.", "It pushes."], ["It has valves."]]
    assert rubric.misconceptions == ["It thinks."]
