"""Read an expectation that a teacher has written as an instruction to a marker."""

import regex

_VERB = (
    r"(?:mention|state|say|explain|describe|identif(?:y|ie)|note|include|indicate|show"
    r"|discuss|name|list|write|point|recogni[sz]e|refer)s?"
)
_SUBJECT = r"(?:(?:the|an?) )?(?:student|pupil|candidate|answer|response|essay)s?"
_MUST = r"(?:should|must|needs? to|ha(?:s|ve) to)"
# Without "should", only "that" tells "States that ..." from "States have rights".
_INSTRUCTION = regex.compile(
    rf"(?i)\s*(?:(?:{_SUBJECT} )?{_MUST} (?:\w+ly )?{_VERB}(?: out| to)?(?: that)?"
    rf"|(?:{_SUBJECT} )?(?:\w+ly )?{_VERB}(?: out)? that"
    rf"|(?:{_SUBJECT} )?mentions)\b:?\s*"
)
_EITHER = regex.compile(r"(?i)(?:either|(?:any )?one of(?: the following)?)\b:?\s*")
# "An OR gate" and "AND, OR and NOT" name an operator.
_CAPITAL_OR = regex.compile(
    r"(?<!\b(?i:an|the|logical|and),?),? OR (?!(?i:and|gates?)\b)"
)
_ANY_OR = regex.compile(r"(?i),? or |, ")


def alternatives_in(text: str) -> list[str]:
    """Return the wordings that an expectation allows, without any instruction.

    Examples
    --------
    >>> alternatives_in("The student should mention either: friction OR drag")
    ['friction', 'drag']
    """
    rest, separator = text, _CAPITAL_OR
    if instruction := _INSTRUCTION.match(text):
        rest = text[instruction.end() :]
        if either := _EITHER.match(rest):
            rest = rest[either.end() :]
            separator = _CAPITAL_OR if _CAPITAL_OR.search(rest) else _ANY_OR
    parts = separator.split(rest)
    # In "that plants need light OR water", each alternative ends the same statement.
    if instruction and separator is _CAPITAL_OR and " that" in instruction[0]:
        first = parts[0].split()
        parts[1:] = [
            " ".join([*first[:-n], part])
            if 2 * (n := len(part.split())) < len(first)
            else part
            for part in parts[1:]
        ]
    return parts if all(any(map(str.isalnum, part)) for part in parts) else [text]
