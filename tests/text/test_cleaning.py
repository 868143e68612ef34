import html
import textwrap

import numpy as np
import pytest

from sklearn_lsa.text.cleaning import clean_text, fold_typography
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.words import split_words

PROSE = (
    "The heart is a muscle that pumps blood through the whole body. William Harvey "
    "showed in London that the blood goes round, and does not ebb and flow as the sea "
    "does. Each side of the heart has an atrium above and a ventricle below it."
)


@pytest.mark.parametrize(
    ("given", "clean"),
    [
        ('<p dir="ltr"><span style="a:b">It&nbsp;be</span>ats.</p>', "It beats."),
        ("<P CLASS=MsoNormal>It beats.<o:p></o:p></P>", "It beats."),
        ("<p><br></p>", ""),
        ("<!DOCTYPE html><title>A</title><style>p>b{}</style><!-- c -->It", "It"),
        ("<img src=heart.png>It beats.", "It beats."),
        ('<img alt="a > b" src="heart.png">It beats.', "It beats."),
        ('<p>It <span style="display: none">really <b>so</b> </span>beats', "It beats"),
        ("&lt;p&gt;R&amp;amp;D&#8217;s&lt;/p&gt;", "R&D’s"),
        ("<p>x < 5 and y<z, in List<String></p>", "x < 5 and y<z, in List<String>"),
        ("10<sup>-2</sup> H<sub>2</sub>O", "10⁻² H2O"),
        ("**It** *really* __does__ _beat_, `so`", "It really does beat, so"),
        ("***It* does**, [see](https://example.com)", "It does, see"),
        ("doesnâ€™t cafÃ©", "doesn’t café"),
        ("â€œsoâ€\ufffd", "“so”"),
        ("doesn‚Äôt", "doesn’t"),
        ("doesn\x92t", "doesn’t"),
        ("сердце бьётся".encode().decode("cp1251"), "сердце бьётся"),
        ("\ufeffhe\u200bart ven\xadtri\u2060cle\0", "heart ventricle"),
        ("thе hеаrt is а pump", "the heart is a pump"),
        ("cepдце бьётся в груди, DNA", "сердце бьётся в груди, DNA"),
        ("Τhe bοdy", "The body"),
        ("a\r\nb\rc_x000D_\nd", "a\nb\nc\nd"),
        ("ven-\r\ntri\xad\ncle, AOR-\n\nTA", "ventricle, AORTA"),
        ("well-\nknown, and known well", "well-known, and known well"),
    ],
)
def test_formatting_is_undone(given, clean):
    assert clean_text(given) == clean


@pytest.mark.parametrize(
    "text",
    [
        "x < 5 and y > 2",
        "if a<b and c>d, or a<p and q>b",
        "#include <vector>, then ask <ann@example.com>",
        "AT&T; R&D, a&note",
        "2*3*4 or 2 * 3 * 4, a_b_c, int *p, *q",
        "# of beats\n> 5",
        "Δx = 3 μm and ρgh, in «сердце» or ο καρδιά",
        "NÃO, é a ação… «à côté»",
        "กิน\u200bข้าว",
        "x-\n5, and Anglo-\nSaxon",
        "the atria take in blood\nthe ventricles pump it\nvalves shut",
        "The atria take in the blood from the veins\n\nThe ventricles pump it outward",
        f"{PROSE}\n\n{PROSE.lower()}",
    ],
)
def test_what_only_looks_like_formatting_stays(text):
    assert clean_text(text) == text


@pytest.mark.parametrize("tag", ["p", "div", "li", "td", "h2"])
def test_blocks_part_sentences(tag):
    points = ["the heart pumps blood", "valves shut"]
    assert split_sentences("".join(f"<{tag}>{p}</{tag}>" for p in points)) == points


@pytest.mark.parametrize("width", [40, 60, 72, 100])
@pytest.mark.parametrize("line_break", ["\n", "\n\n", "\r\n\r\n", "<br>", "</p><p>"])
def test_wrapped_lines_are_joined_but_not_paragraphs(width, line_break):
    wrapped = line_break.join(textwrap.wrap(PROSE, width))
    found = split_sentences(f"The heart{line_break * 2}{wrapped}")
    assert found == ["The heart", *split_sentences(PROSE)]


def test_wrapped_chinese_keeps_its_pairs_of_characters():
    text = "心脏是一个把血液泵到全身各处的肌肉器官" * 5
    assert split_words("\n\n".join(textwrap.wrap(text, 22))) == split_words(text)


def test_typography():
    typeset = "“It’s” »so« « oui »—10–15…"
    assert fold_typography(typeset) == '"It\'s" "so" "oui" - 10-15...'


def test_cleaning_twice_changes_nothing():
    pieces = [
        *"<>&;*_`#-\n\r\u200b\xadеa ",
        *[
            "<p>",
            "</p>",
            "<b>",
            "</b>",
            "<!--",
            "-->",
            "<![if",
            "<a b='",
            "&lt;",
            "amp;",
        ],
        *["Ã©", "â€™", "\n\n", "heart ", "\ud800", PROSE[:50], html.escape("</i>")],
    ]
    rng = np.random.default_rng(0)
    for picks in rng.integers(len(pieces), size=(2000, 12)):
        clean = clean_text("".join(pieces[pick] for pick in picks))
        assert clean_text(clean) == clean


@pytest.mark.parametrize(
    "unit",
    [
        *[
            "<",
            "<a ",
            '<a b="',
            "<!--",
            "</a",
            "<p>",
            "&",
            "&amp;",
            "amp;",
            "*a ",
            "_a_",
        ],
        *["[a](", "\n", "\n ", "\r", "a-\n", "-\n\n", "аa", "Ã©", "> ", "#", "\n)"],
    ],
)
def test_a_long_text_of_unfinished_formatting(unit):
    # Work that grew with the square of the length would take minutes here.
    assert clean_text("<br>&" + unit * 50_000 + " end").endswith("end")


@pytest.mark.parametrize("tags", ["<style> </style>", "<script> </script>", "<!-- -->"])
def test_an_answer_that_mentions_tags_keeps_what_is_between_them(tags):
    text = "Write {} and then your rules, and end with {}.".format(*tags.split())
    assert clean_text(text) == text
    assert "rules" not in clean_text(f"<p>{text}</p>")
