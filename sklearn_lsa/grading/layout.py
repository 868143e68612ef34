"""Part an essay from the heading above it, and any signature and references below."""

from typing import NamedTuple

import regex

from sklearn_lsa.text.cleaning import clean_text, fold_typography

_MAX_HEADING_LINES = 10
_MAX_HEADING_WORDS = 14
_MAX_CITATION_WORDS = 60
# "Dr. King" may be the answer and not a heading. So the fewer signs of a heading there
# are (none, one, more), the more words must be left below it.
_MIN_BODY_WORDS = 30, 10, 1
# "Data: the plant grew 5 cm" is no field of a heading.
_LABELLED_PROSE = regex.compile(
    r"[^:]+: (?:\p{Ll}\S*(?: [^\s:]+){3,}|(?:[^\s:]+ ){4,}\S+[.!])"
)

_LINE = regex.compile(r"\S[^\n\u2029]*")
_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+", regex.V1)
_FIELD = regex.compile(
    r"(?i)\b(?:name|student|id|date|class|period|grade|course|subject|teacher|school"
    r"|instructor|assignment|title|nom|nombre|nome|datum|fecha|data|klasse|classe|clase"
    r"|turma|姓名|日期|班级)\ ?[:：#]"
)
_DATE_OR_CLASS = regex.compile(
    r"\b\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?"
    r"|\b(?:\p{L}{3,9}\ )?\d\d?(?:st|nd|rd|th)?\b.{1,18}\b20\d\d\b"
    r"|\b(?:M[rsx]|Mrs|Miss|Dr|Prof|Professor)\b\.? \p{Lu}|\b(?i:period|block) \d+"
)
# Neither is a sentence or the greeting of a letter. A title is capitalised.
_PHRASE = regex.compile(r"(?i)(?!dear\b|to\b)[^=]{1,50}(?<![\p{Term}\"])")
_SMALL_WORD = r"(?:an?|the|and|or|o[fn]|in|to|for|a[st]|by|with|from|about|vs|d[aeo])\b"
_TITLE = regex.compile(
    rf"(?!(?i:dear|to)\b)[\"']?[\p{{Lu}}\d](?!.*\s(?!{_SMALL_WORD})\p{{Ll}})"
    r"[^=]{1,120}(?<![.,:;])"
)
# Joining wrapped lines may have put it at the end of the essay's last line.
_REFERENCES_TITLE = regex.compile(
    r"(?:(?m:^)|(?<=\u2029)|(?<=(?:[\p{Term}\"\d]|\b\p{Ll}+)\ )(?=\p{Lu}))"
    r"(?i:works?\ (?:cited|consulted)|(?:sources?|r[eé]f[eé]r[eê]nc(?:e|ia)s?)"
    r"(?:\ (?:used|cited|consulted|list|bibliogr\w+))?|bibliogra\w+|literatur\w*"
    r"|citations?|quellen|参考文献)\ *+(?:[:：]|(?=[\n\u2029]))"
)
_AUTHOR = r"\p{Lu}[\w'-]{1,30},\ (?!Prof)\p{Lu}(?:\w{3,30})?\."
_STARTS_WITH_AUTHOR = regex.compile(
    rf"\W*(?:\d+\W+)?(?:{_AUTHOR}|.{{0,80}}\(\d{{4}}\)\.)"
)
_ADDRESS = regex.compile(
    r"(?:https?://|www\.)\S+|\b[\w-]+\.(?:com|org|edu|gov|net)\b\S*"
)
_PROSE_WORD = regex.compile(rf"(?<![\w'-])(?!{_SMALL_WORD})\p{{Ll}}")
_PLEDGE = regex.compile(
    r"(?i)(?:(?:hono?u?r )?pledge: *)?\b(?:(?:up)?on my hono?u?r\b"
    r"|I (?:hereby )?(?:pledge|certify|declare|promise|swear|confirm|have neither))"
    r"[^.\n]{0,120}\b(?:unauthori[sz]ed|my own (?:original )?work"
    r"|no(?:t|\ been)*\ plagiari"
    r"|academic (?:integrity|honesty)|given n?or received)[^.\n]{0,160}\.?"
)
# What needs no title to be known for a reference, or a note of the length.
_FOOTER = regex.compile(
    rf"(?:\[\d+\]\ |{_AUTHOR}).{{0,250}}(?:(?<=\.)\ \(\d{{4}}|,\ \d{{4}}[.,]).{{0,250}}"
    r"|(?:https?://|www\.)\S+|(?i:word\ count:?\ \d+|\(?\d+\ words\)?)\.?"
)
# A name at the very end, after any of the words that close a letter.
_NAME = r"\p{Lu}[\p{L}'.-]{0,30}"
_CLOSING = (
    r"(?i:(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|(?:best |kind )?regards"
    r"|signed|(?:written )?by|name)[,:]?\s+|- |\p{Lu}\p{L}+(?: \p{L}+){0,2},\ *\n\s*"
)
_SIGNATURE = regex.compile(
    rf"(?r)(?<=[\p{{Term}}\"]\s+|[\n\u2029])(?P<closing>{_CLOSING})?"
    rf"(?!{_CLOSING})(?P<name>{_NAME}(?: {_NAME}){{0,3}})\s*"
)
_BULLET = regex.compile(r"(?m)^\ *+[-*•]\ (?!\d)")


class Layout(NamedTuple):
    """An essay's clean text, and the lines around it that earn and cost nothing."""

    heading: list[str]
    body: str
    #: With any pledge that the work is the student's own.
    signature: list[str]
    references: list[str]


def split_layout(text: str) -> Layout:
    r"""Clean an essay, and set aside its heading, its signature and its references.

    Examples
    --------
    >>> split_layout("Name: A. Student\nDate: 3/5/2026\nIt pumps blood.")
    Layout(heading=['Name: A. Student', 'Date: 3/5/2026'], body='It pumps blood.',
           signature=[], references=[])
    """
    text = fold_typography(clean_text(text))
    pledges, references = _find_pledges(text), list[str]()
    for pledge in pledges:
        text = text.replace(pledge, "")
    has_lines = "\n" in text or "\u2029" in text
    if has_lines:
        text, references = _cut_references(text)
    text, signature = _cut_signature(text)
    if not has_lines:
        return Layout([], text, pledges + signature, [])
    found = list(_LINE.finditer(text))
    lines = [line[0].rstrip() for line in found]
    if n_heading := _count_heading_lines(lines):
        text = text[found[n_heading].start() :]
    return Layout(
        lines[:n_heading], _BULLET.sub("\n", text), pledges + signature, references
    )


def _count_heading_lines(lines: list[str]) -> int:
    lengths = [len(_WORD.findall(line)) for line in lines]
    n_heading = n_fields = n_signs = 0
    for n, line in enumerate(lines[:-1][:_MAX_HEADING_LINES], 1):
        fields = len(_FIELD.findall(line)) if _FIELD.search(line, endpos=20) else 0
        if lengths[n - 1] > _MAX_HEADING_WORDS * max(fields, 1):
            break
        is_title, signs = _TITLE.fullmatch(line), 0
        if is_title or _DATE_OR_CLASS.fullmatch(line):
            signs = len(_DATE_OR_CLASS.findall(line))
        if not (fields or is_title or _PHRASE.fullmatch(line)):
            break
        n_fields, n_signs = n_fields + fields, n_signs + signs
        # Each line beside a date or a teacher's name is one more sign.
        evidence = n_fields + (n_signs + n - 2 if n_signs else 0)
        if fields or signs:
            # A name before other fields, such as "Function:", is part of the answer.
            fits = n_fields != 1 or not (
                ": " in lines[n][:20] or _LABELLED_PROSE.fullmatch(line)
            )
        elif evidence:
            # A title is told from a short answer only by the prose below it.
            fits, evidence = lengths[n] > lengths[n - 1], int(bool(is_title))
        else:
            fits = False
        needed = _MIN_BODY_WORDS[min(evidence, len(_MIN_BODY_WORDS) - 1)]
        if fits and sum(lengths[n:]) >= needed:
            n_heading = n
    return n_heading


def _find_pledges(text: str) -> list[str]:
    """Find the sentences near either end in which a student vouches for the work."""
    ends = text if len(text) < 800 else f"{text[:400]}\n{text[-400:]}"
    hints = "unauthori", "my own", "plagiari", "academic", "received"
    return _PLEDGE.findall(ends) if any(map(ends.__contains__, hints)) else []


def _cut_signature(text: str) -> tuple[str, list[str]]:
    """Cut out the name that ends an essay, unless it may be the answer itself."""
    if not (found := _SIGNATURE.match(text)):
        return text, []
    body, name = text[: found.start()], found["name"]
    is_own_line = body.rstrip(" ").endswith(("\n", "\u2029")) and name[-1] != "."
    # "By Newton's Law." closes no letter, and neither does a list's last item.
    is_signed = found["closing"] and "," in found["closing"]
    is_name = (is_own_line or (found["closing"] and name[-1] != ".")) and " " in name
    is_name = is_name and body.rstrip().endswith((*'.!?"',)) and name not in body
    needed = _MIN_BODY_WORDS[1 if is_signed else 0]
    if (is_signed or is_name) and len(_WORD.findall(body)) >= needed:
        return body, [" ".join(found[0].split())]
    return text, []


def _is_citation(line: str) -> bool:
    """Tell a citation from prose, most of whose words have no capital."""
    words = _ADDRESS.sub("Address", line).split()
    share = len(_PROSE_WORD.findall(" ".join(words))) / max(len(words), 1)
    if _STARTS_WITH_AUTHOR.match(line) and len(words) < _MAX_CITATION_WORDS:
        return True
    if _ADDRESS.search(line):
        return share < 0.4 or len(words) < _MAX_HEADING_WORDS // 2
    return len(words) > 2 and share < 0.3


def _cut_references(text: str) -> tuple[str, list[str]]:
    """Cut out the citations that follow the last title for them, or end the text."""
    start = stop = len(text)
    for line in reversed(list(_LINE.finditer(text))):
        is_prose = line[0].startswith("[") and not _is_citation(line[0])
        if is_prose or not _FOOTER.fullmatch(line[0].rstrip()):
            break
        start = line.start()
    if titles := list(_REFERENCES_TITLE.finditer(text)):
        any_cited = False
        for line in _LINE.finditer(text, titles[-1].end()):
            length, is_cited = len(_WORD.findall(line[0])), _is_citation(line[0])
            is_note = (
                length < _MAX_HEADING_WORDS // 2 and line[0].rstrip()[-1] not in ".!?"
            )
            if not (is_cited or is_note):
                break
            if any_cited := any_cited or is_cited:
                start, stop = titles[-1].start(), line.end()
    if len(_WORD.findall(text, endpos=start)) < _MIN_BODY_WORDS[1] // 2:
        return text, []
    return text[:start] + text[stop:], _LINE.findall(text, start, stop)
