import pytest

from sklearn_lsa.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee measured 3.5 cm.", "It grew."],
        ["It needs vitamin C.", "It grows."],
        ["John F. Kennedy spoke, e.g. in the U.S. Senate.", "We listened."],
        ["the heart pumps.", "blood moves."],
        ['He said "Stop!"', "Why?!", "Nobody knew...", "It ended."],
        ["ما هو القلب؟", "هو عضلة."],
        ["यह दिल है।", "यह धड़कता है।"],
        ["See example.com for more."],
        ["The heart\npumps blood."],
        ["Moss et al. found it.", "So did Lee et al.", "It was hard."],
        ["Er kam am 3. Mai an, z. B. mit dem Zug.", "I am 12.", "Dogs bark."],
        ["It is a poem by R. Frost.", "See p. 12, lines 3, 4 etc. for more."],
        ["They left the U.S.", "Then came vitamin C.", "Oranges have it."],
        ["３．１４"],
        ["Is x != 3?", "Which sign?", "<"],
        ["„Es schlägt.“", "»Ja.«", "Dann ging er."],
        ["« Il bat. »", "Puis il dort."],
        ["It beats.[1]", "Then it rests.²", "It beats again.[3][4]", "It stops."],
    ],
)
def test_sentences_parted_by_a_space(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [["It grew.", "It died.", "I left."], ["心脏泵血。", "“它跳动吗？”", "是"]],
)
def test_sentences_with_nothing_between(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_paragraphs_and_list_items_end_sentences():
    text = "Parts\n\n1. atria\n2. ventricles\r\n- valves"
    assert split_sentences(text) == ["Parts", "1. atria", "2. ventricles", "- valves"]


@pytest.mark.parametrize("text", ["", " \n ", "... ?!"])
def test_no_words_is_no_sentence(text):
    assert split_sentences(text) == []


@pytest.mark.parametrize("unit", ["a", "a ", ".", "A.", " ", "\n", "\n ", ".)", '"'])
def test_a_long_text_with_no_sentence_in_sight(unit):
    # Work that grew with the square of the length would never end here.
    assert len(split_sentences(unit * 200_000 + "x")) == 1


def test_a_month_ends_no_sentence_and_a_citation_hides_no_end():
    assert len(split_sentences("It began on Jan. 5. It ended.")) == 2
    assert len(split_sentences("It works.[2, 3] Then it stops.")) == 2
