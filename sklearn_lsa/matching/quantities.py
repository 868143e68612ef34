"""Compare quantities by their value and unit, however they are written."""

import math
from fractions import Fraction

import regex

_PREFIXES = {"": 1, "k": 1e3, "c": 1e-2, "m": 1e-3, "M": 1e6}
_PREFIX_NAMES = {"": 1, "kilo": 1e3, "centi": 1e-2, "milli": 1e-3, "mega": 1e6}
_METRIC = {
    "g": "gram",
    "m": "meter metre",
    "s": "second",
    "L": "liter litre",
    "N": "newton",
    "J": "joule",
    "W": "watt",
    "V": "volt",
    "Hz": "hertz",
    "Pa": "pascal",
}
#: Each way to write a unit, with its base unit and its size in that unit.
_UNITS: dict[str, tuple[str, float]] = {
    **{p + base: (base, size) for base in _METRIC for p, size in _PREFIXES.items()},
    **{
        prefix + name + plural: (base, size)
        for base, names in _METRIC.items()
        for name in names.split()
        for prefix, size in _PREFIX_NAMES.items()
        for plural in ("", "s")
    },
    **dict.fromkeys(["min", "minute", "minutes"], ("s", 60)),
    **dict.fromkeys(["h", "hour", "hours"], ("s", 3600)),
    **dict.fromkeys(["day", "days"], ("s", 86_400)),
    **dict.fromkeys(["week", "weeks"], ("s", 604_800)),
    **dict.fromkeys(["year", "years"], ("s", 31_536_000)),
    **dict.fromkeys(["lb", "lbs", "pound", "pounds"], ("g", 453.59237)),
    **dict.fromkeys(["mile", "miles"], ("m", 1609.344)),
    **dict.fromkeys(["m/s²", "m/s^2", "m/s2"], ("m/s²", 1)),
    **{scale: (scale, 1) for scale in ("°C", "°F")},
    **dict.fromkeys(["tonne", "tonnes"], ("g", 1e6)),
    **dict.fromkeys(["%", "percent", "per cent"], ("", 0.01)),
    **{"m/s": ("m/s", 1), "km/h": ("m/s", 1 / 3.6), "l": ("L", 1), "ml": ("L", 1e-3)},
    "": ("", 1),
}
_NUMBER = regex.compile(r"-?(?:\d*[.,])?\d+(?:/0*[1-9]\d*)?")
_THOUSANDS_COMMA = regex.compile(r"(?<=^-?[1-9]\d{0,2}(?:,\d{3})*),(?=\d{3}\b)")
_MAX_DIGITS = 40
# A suffix that stops a number with the wrong kind of unit from matching.
_OTHER_UNIT = "otherunit"
# "1990s" is a decade.
# A unit that goes on, as in "m³" or "m per second", is one that we do not know.
_QUANTITY = regex.compile(
    r"(?<![\w.,/^-])(?!(?:1[5-9]|20)\d0s\b)"
    r"(-?(?:[1-9]\d{0,2}(?: \d{3})+|\.?\d+)(?:[.,/]\d+)*)"
    r"(?: ?(\L<units>)(?![/^²³]| per\b))?(?![\w%]|[.,/]\d)",
    units=list(filter(None, _UNITS)),
)


def number_in(word: str) -> Fraction | None:
    """Return the value of a word that is a number, a decimal or a fraction."""
    digits = _THOUSANDS_COMMA.sub("", word)
    if len(digits) > _MAX_DIGITS or not _NUMBER.fullmatch(digits):
        return None
    numerator, _, denominator = digits.replace(",", ".").partition("/")
    return Fraction(numerator) / int(denominator or 1)


def has_other_unit(word: str) -> bool:
    """Tell if ``Quantities.restate`` found this number in a unit of the wrong kind."""
    return word.endswith(_OTHER_UNIT)


def space_units(text: str) -> str:
    """Write each number as one word, and its unit as another."""
    return _QUANTITY.sub(
        lambda m: f"{m[1].replace(' ', '')} {m[2] or ''}".strip(), text
    )


class Quantities:
    """The quantities in a rubric, in whose terms an answer's are restated.

    Examples
    --------
    >>> Quantities(["It is 3/5 of 2400 kg."]).restate("60% of 2 400kg, not 2400 g")
    '3/5 of 2400 kg, not 2.4 kg'
    """

    def __init__(self, texts: list[str]) -> None:
        self.known = [
            (number, unit)
            for text in texts
            for number, unit in _QUANTITY.findall(space_units(text))
            if number_in(number) is not None
        ]

    def restate(self, text: str) -> str:
        """Convert the text's quantities, so that equal ones have the same words."""
        return _QUANTITY.sub(self._restate, text) if self.known else text

    def _restate(self, found: regex.Match[str]) -> str:
        number, unit = found[1].replace(" ", ""), found[2] or ""
        if (value := number_in(number)) is None:
            return found[0]
        base, size = _UNITS[unit]
        alike = [each for each in self.known if _UNITS[each[1]][0] == base]
        for own_number, own_unit in alike:
            own = (number_in(own_number) or 0) * _UNITS[own_unit][1]
            if math.isclose(value * size, own):
                return f"{own_number} {own_unit}".strip()
        own_units = [
            u for n, u in self.known if (u or not base) and number_in(n) == value
        ]
        if not unit or not own_units:
            return space_units(found[0])
        # The right digits with the wrong unit are another number.
        if _UNITS[own_units[0]][0] != base:
            return f"{number}{_OTHER_UNIT}"
        converted = f"{float(value) * size / _UNITS[own_units[0]][1]:.12f}"
        return f"{converted.rstrip('0').rstrip('.')} {own_units[0]}"
