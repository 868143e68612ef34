import io
import zipfile

import pytest

from sklearn_lsa.files.documents.formats import as_plain_text, extract, visible_text

HIDDEN, UNREAD = ["hidden text"], ["a part could not be read"]
LONG = "The heart is a muscle that pumps blood through the whole of the body"


def seen(suffix, content):
    content = content.encode("latin-1") if isinstance(content, str) else content
    html, cautions = extract(f"a.{suffix}", content)
    return " ".join(as_plain_text(html).split()), cautions


def zipped(parts):
    spaces = " ".join(f'xmlns:{p}="urn:{p}"' for p in ("w", "m", "text", "style", "fo"))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, f"<root {spaces}>{xml}</root>")
    return file.getvalue()


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


WHITE = '<w:color w:val="FEFEFE"/>'
STYLES = (
    f'<w:style w:styleId="Ghost"><w:rPr>{WHITE}</w:rPr></w:style>'
    '<w:style w:styleId="Heir"><w:basedOn w:val="Ghost"/></w:style>'
)
DARK_CELL = '<w:tc><w:tcPr><w:shd w:fill="203864"/></w:tcPr><w:p>{}</w:p></w:tc>'
FRACTION = "<m:f><m:num><m:t>3</m:t></m:num><m:den><m:t>5</m:t></m:den></m:f>"


@pytest.mark.parametrize(
    ("xml", "text", "cautions"),
    [
        (run("extra", "<w:vanish/>"), "", HIDDEN),
        (run("extra", '<w:vanish w:val="0"/>'), "extra", []),
        (run("extra", WHITE), "", HIDDEN),
        (run("extra", '<w:sz w:val="2"/>'), "", HIDDEN),
        (run("extra", '<w:rStyle w:val="Heir"/>'), "", HIDDEN),
        (
            run("extra", '<w:color w:val="000000"/><w:highlight w:val="black"/>'),
            "",
            HIDDEN,
        ),
        (DARK_CELL.format(run("extra", WHITE)), "extra", []),
        (run("extra", "<w:strike/>"), "", []),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click')}</w:sdt>", "", []),
        (FRACTION.replace("3", "a+b"), "(a+b)/5", []),
        (f"<m:oMath>{FRACTION}</m:oMath>", "3/5", []),
        (f'<w:fldSimple w:instr="CITATION">{run("(Lee)")}</w:fldSimple>', "(Lee)", []),
        (
            f"{run('well')}<w:noBreakHyphen/>{run('known')}<w:cr/>{run('x')}",
            "well-known x",
            [],
        ),
        (f'<w:footnoteReference w:id="2"/>{run("too.")}', "too. A note.", []),
        ("<w:altChunk/>", "", UNREAD),
    ],
)
def test_word(xml, text, cautions):
    parts = {
        "word/document.xml": f"<w:p>{run('Seen ')}{xml}</w:p>",
        "word/styles.xml": STYLES,
        "word/footnotes.xml": f'<w:footnote w:id="2">{run("A note.")}</w:footnote>',
    }
    assert seen("docx", zipped(parts)) == (f"Seen {text}".strip(), cautions)


@pytest.mark.parametrize(
    ("look", "text", "cautions"),
    [
        ('text:display="none"', "", HIDDEN),
        ('fo:color="#ffffff"', "", HIDDEN),
        ('fo:color="#ffffff" fo:background-color="#000080"', " extra", []),
        ('fo:font-size="10%"', "", HIDDEN),
        ('style:text-line-through-style="solid"', "", []),
    ],
)
def test_open_document(look, text, cautions):
    xml = (
        f'<styles><style:style style:name="T"><p {look}/></style:style></styles><body>'
        "<text:p>Seen<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Note</text:p></text:note-body></text:note> "
        '<text:span text:style-name="T">extra</text:span>'
        "<text-box><text:p>One</text:p><text:p>Two</text:p></text-box></text:p></body>"
    )
    assert seen("odt", zipped({"content.xml": xml})) == (
        f"Seen{text} One Two Note",
        cautions,
    )


@pytest.mark.parametrize(
    ("rtf", "text", "cautions"),
    [
        (r"{\v extra}", "", HIDDEN),
        (r"{\cf1 extra}", "", HIDDEN),
        (r"{\fs2 extra}", "", HIDDEN),
        (r"\trowd\clcbpat2\cellx99\pard\intbl{\cf1 extra}\cell", "extra", []),
        (r"{\deleted gone {\b too}}{\deleted0 kept}", "kept", []),
        (r'{\field{\*\fldinst HYPERLINK "http://a.org"}{\fldrslt here}}', "here", []),
        (r"it\'92s \uc0\u55357 \u56832 \uc1\u233?", "it’s 😀é", []),
        (r"{\super\chftn{\*\footnote\chftn Note}}on", "on Note", []),
    ],
)
def test_rich_text(rtf, text, cautions):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}"
    assert seen("rtf", rf"{{\rtf1{colours}Seen {rtf}}}") == (
        f"Seen {text}".strip(),
        cautions,
    )


@pytest.mark.parametrize(
    ("element", "text", "cautions"),
    [
        ('<span class="ghost">extra</span>', "", HIDDEN),
        ('<span class="ghost" style="color: navy">extra</span>', "extra", []),
        ('<font color="white">extra</font>', "", HIDDEN),
        ('<b style="position: absolute; left: -9999px">extra</b>', "", HIDDEN),
        ('<b style="opacity: 0">extra</b>', "", HIDDEN),
        ('<b style="font-size: 1px">extra</b>', "", HIDDEN),
        ("<b hidden>extra</b>", "", HIDDEN),
        ('<div style="background: #222"><b class="ghost">extra</b></div>', "extra", []),
        ("<math><mfrac><mrow>a+b</mrow><mn>2</mn></mfrac></math>", "(a+b)/2", []),
        (
            '<b style="font-size: 0"><i style="font-size: medium">extra</i></b>',
            "extra",
            [],
        ),
        ("<s>extra</s>", "", []),
        ('<iframe src="a.html"></iframe>', "", UNREAD),
    ],
)
def test_web_page(element, text, cautions):
    page = f"<style>.ghost {{ color: rgb(255, 255, 255) }}</style><p>Seen {element}"
    assert seen("html", page) == (f"Seen {text}".strip(), cautions)


def test_an_online_editors_html_in_a_cell_hides_nothing():
    html, caution = visible_text('<p>Seen <span style="color:#fff">extra</span></p>')
    assert (as_plain_text(html), caution) == ("Seen", "hidden text")


def pdf(*streams, note=""):
    """Build pages from their content. PDFium does without a table of offsets."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{10 + 2 * i} 0 R" for i in range(len(streams)))
    objects = {
        1: "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[3 0 R]>>>>",
        2: f"<</Type/Pages/Kids[{kids}]/Count {len(streams)}>>",
        3: f"<</Type/Annot/F 4/Rect[72 400 540 450]/DA(/Helv 11 Tf 0 g){note}>>",
    }
    for i, stream in enumerate(streams):
        objects[10 + 2 * i] = (
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {11 + 2 * i} 0 R"
            f"/Resources<</Font<</F {font}>>>>{'/Annots[3 0 R]' * bool(note)}>>"
        )
        objects[11 + 2 * i] = f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream"
    body = "".join(f"{n} 0 obj\n{own}\nendobj\n" for n, own in objects.items())
    return f"%PDF-1.5\n{body}trailer\n<</Root 1 0 R>>\n%%EOF"


def line(text, y=600, state="", x=72, size=11):
    return f"q {state} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


@pytest.mark.parametrize(
    ("content", "text", "cautions"),
    [
        (line("extra", state="3 Tr"), "", HIDDEN),
        (line("extra", state="1 g"), "", HIDDEN),
        (line("extra", 650, "1 g"), "", HIDDEN),
        (line("extra", size=1), "", HIDDEN),
        (line("extra", x=900), "", HIDDEN),
        (line("extra") + "1 g 60 590 99 30 re f", "", HIDDEN),
        ("0 0 .4 rg 60 590 99 30 re f " + line("extra", state="1 g"), "extra", []),
        (line("extra") + "72 603 m 97 603 l S", "", []),
        (line("extra") + "20 603 m 590 603 l S", "extra", []),
        (r"BT /F 11 Tf 72 600 Td [(c)-111(\264)444(elula)] TJ ET", "célula", []),
        (
            line("cir-") + line("culation is well-", 586) + line("known", 572),
            "circulation is well-known",
            [],
        ),
    ],
)
def test_pdf(content, text, cautions):
    assert seen("pdf", pdf(line("Seen", 650) + content)) == (
        f"Seen {text}".strip(),
        cautions,
    )


@pytest.mark.parametrize(
    "note",
    [
        "/Subtype/Widget/FT/Tx/T(a)/V(It pumps.)",
        "/Subtype/FreeText/Contents(It pumps.)",
    ],
)
def test_what_is_typed_on_a_pdf_is_read(note):
    assert seen("pdf", pdf(line("Why?"), note=note)) == ("Why? It pumps.", [])


def test_a_pdfs_headers_numbers_and_notes_stay_out_of_its_sentences():
    def page(number, content):
        return line("Jo Doe", 760) + line(f"Page {number} of 2", 40, x=300) + content

    mark = line("1", 654, x=98, size=6.5)
    first = line("Seen", 650) + mark + line(LONG, 636) + line("1 A note.", 130, size=9)
    pages = page(1, first), page(2, line("all day."))
    assert seen("pdf", pdf(*pages)) == (f"Seen {LONG} all day. A note.", [])


def test_a_long_run_of_spaces_is_no_paragraph():
    assert as_plain_text(f"a{' ' * 900_000}b").split() == ["a", "b"]
