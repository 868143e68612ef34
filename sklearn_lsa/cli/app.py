"""The commands and their options."""

# ruff: noqa: D301 (click keeps the lines of a paragraph that starts with \b)

import re
from collections.abc import Callable
from dataclasses import fields
from functools import reduce
from pathlib import Path
from typing import Any

import click

from sklearn_lsa.extras import import_extra
from sklearn_lsa.files.options import ReadOptions


def _check_encoding(name: str) -> str:
    try:
        " ".encode(name)
    except LookupError:
        raise ValueError("try a name such as utf-8, cp1251 or gbk.") from None
    return name


def _option(names: str, metavar: str, description: str, **settings: Any) -> Any:
    return click.option(*names.split(), metavar=metavar, help=description, **settings)


def _output(description: str) -> Any:
    return _option("-o --output", "OUT", description, type=Path, required=True)


def _group(*options: Any) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda f, add: add(f), reversed(options), command)


def _split_levels(_: object, __: object, lists: tuple[str, ...]) -> list[str]:
    levels = [level.strip() for text in lists for level in text.split(",")]
    if ends := re.fullmatch(r"(-?\d{1,4})\.\.(-?\d{1,4})", "".join(lists)):
        worst, best = map(int, ends.groups())
        step = 1 if best > worst else -1
        levels = list(map(str, range(worst, best + step, step)))
    if lists and not (
        all(levels) and 1 < len(set(map(str.casefold, levels))) == len(levels)
    ):
        raise click.BadParameter('list different marks, as in "Weak,Fair,Strong".')
    return levels


_input = click.argument("file", metavar="INPUT", type=Path)
_space = _option("--space", "FILE", "A space made by the space command.", type=Path)
_feedback = _option(
    "--feedback", "PATH", "Students' pages: one .html, or a folder.", type=Path
)
_reading_options = _group(
    _option("--text", "COLUMN", "The texts. Repeat for a quiz.", multiple=True),
    _option("--sheet", "NAME", "The sheet to read."),
    _option("--encoding", "NAME", "The encoding of text files.", type=_check_encoding),
)
_prompt_options = _group(
    _option("--prompt", "COLUMN", "The question that each row answers."),
    click.option("--one-model", is_flag=True, help="All rows answer one question."),
)
_mark_options = _group(
    _option("--grades", "FILE", "A table of names and grades.", type=Path),
    _option("--join", "COLUMN", "Its column that names the essays."),
    _option("--score", "COLUMN", "The scores. Repeat for traits.", multiple=True),
    _option(
        "--levels",
        "A,B,C",
        "The marks, worst first, or as in 0..20.",
        multiple=True,
        callback=_split_levels,
    ),
    _option("--scale", "LOW HIGH", "The ends of the scale.", type=(float, float)),
    _option("--ungraded", "MARK", "Means not graded. Repeatable.", multiple=True),
)
_grading_options = _group(
    _reading_options,
    _prompt_options,
    _mark_options,
    _option("--raters", "A B", "Two raters' columns, to compare with.", nargs=2),
    _option(
        "--source sources", "[PROMPT=]FILE", "A set text. Repeatable.", multiple=True
    ),
    _option("--rubric", "FILE", "A model answer, or its points.", type=Path),
    _option("--reference", "COLUMN", "The column of model answers."),
    _space,
    _option("--language", "NAME", "Judge spelling too, as with english."),
    _option("--encoder", "MODEL", "A pretrained language model, by name or folder."),
)


def _run(command: str, arguments: dict[str, Any]) -> None:
    """Import a command only now, so that --help does not wait for NumPy."""
    names = arguments.keys() & {field.name for field in fields(ReadOptions)}
    options = ReadOptions(**{name: arguments.pop(name) for name in names})
    module = import_extra(f"sklearn_lsa.cli.commands.{command}", "cli")
    module.run(options=options, **arguments)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sklearn-lsa", message="%(prog)s %(version)s")
def app() -> None:
    """Score essays, having learned from those that you graded.

    INPUT is a table with an essay in each row, or a folder or zip of documents.

    \b
    Examples:
      sklearn-lsa score essays.xlsx -o scored.xlsx
      sklearn-lsa pick class.zip -n 60 -o first.xlsx
      sklearn-lsa score class.zip --grades first.xlsx -o scored.xlsx
      sklearn-lsa score --help
    """


@app.command()
@_input
@_output("The .xlsx or .csv to write.")
@_option("-n", "N", "How many; 30 by default.", type=click.IntRange(1), default=30)
@click.option("--groups", is_flag=True, help="List all groups of like short answers.")
@_group(_reading_options, _prompt_options, _mark_options)
def pick(**arguments: Any) -> None:
    """List the essays to grade first.

    Type your grades into OUT, and give it to score or train with --grades.

    \b
    Example:
      sklearn-lsa pick class.zip -n 60 -o first.xlsx
    """
    _run("pick", arguments)


@app.command()
@_input
@_output("The grader to write.")
@_grading_options
def train(**arguments: Any) -> None:
    """Save a grader, for score --model.

    \b
    Examples:
      sklearn-lsa train essays.xlsx -o heart.grader
      sklearn-lsa train class.zip --grades first.xlsx -o heart.grader
    """
    _run("train", arguments)


@app.command()
@_input
@click.argument("more", type=Path, required=False)
@_output("The .xlsx or .csv to write.")
@_feedback
@_option("--model", "FILE", "Score with a grader that train saved.", type=Path)
@_grading_options
@_option("--more-sheet", "NAME", "The sheet to score, in MORE or else in INPUT.")
def score(**arguments: Any) -> None:
    """Score the essays that you have not graded.

    Learns from the graded essays in INPUT, and scores the others or those in MORE. OUT
    has every row and column of the table, or a row for each document, and adds
    predicted_score, low, high, needs_review, reasons and risk.

    \b
    Examples:
      sklearn-lsa score essays.xlsx -o scored.xlsx
      sklearn-lsa score last_year.csv this_year.csv -o scored.csv
      sklearn-lsa score class.zip --grades first.xlsx -o scored.xlsx
      sklearn-lsa score new/ --model a.grader -o out.xlsx --feedback out.html
    """
    _run("score", arguments)


@app.command()
@_input
@_option("--rubric", "FILE", "A point on each line or row.", type=Path, required=True)
@_output("The .xlsx or .csv to write.")
@_group(_feedback, _reading_options, _prompt_options, _space)
@click.option("--judge", is_flag=True, help="Ask a pretrained model too (English).")
def check(**arguments: Any) -> None:
    """Find a rubric's points in each answer, without grades.

    OUT says whether each point is covered, contradicted or missing, and quotes the
    sentence that shows it.

    \b
    Example:
      sklearn-lsa check class.zip --rubric rubric.docx -o checked.xlsx
    """
    _run("check", arguments)


@app.command()
@_input
@_output("The .html to write.")
@_grading_options
@_option("--subgroup", "COLUMN", "Compare groups of students for fairness.")
def evaluate(**arguments: Any) -> None:
    """Report how well the machine's scores agree with yours.

    Each graded essay is scored by a model that has not seen it.

    \b
    Examples:
      sklearn-lsa evaluate essays.xlsx -o report.html
      sklearn-lsa evaluate exam.csv -o report.html --raters First Second
    """
    _run("evaluate", arguments)


@app.command()
@click.argument("corpus", type=Path)
@_output("The space to write.")
@_option("--dimensions", "N", "By default at most 300.", type=click.IntRange(1))
@_option("--workers", "N", "Fit on N Dask processes.", type=click.IntRange(1))
@_option("--language", "NAME", "Apply its stop words and stems, as with english.")
@click.option("--word-meanings", is_flag=True, help="Learn from nearby words only.")
@_reading_options
def space(**arguments: Any) -> None:
    """Learn word meanings from a corpus, for use with --space.

    CORPUS is a table with a text in each row, a document, JSON Lines, Parquet or
    gzipped text, or a folder of such files.

    \b
    Examples:
      sklearn-lsa space chapters/ -o biology.lsa
      sklearn-lsa space wiki.parquet --language english --word-meanings -o en.lsa
    """
    _run("space", arguments)


def _lookup_options(*, needs_space: bool) -> Any:
    return _group(
        click.argument("items", metavar="TEXT... or TABLE", nargs=-1, required=True),
        _option("--space", "FILE", "A saved space.", type=Path, required=needs_space),
        _option("-o --output", "OUT", "An .xlsx or .csv; else it prints.", type=Path),
        _reading_options,
    )


@app.command()
@_lookup_options(needs_space=True)
@click.option("--matrix", is_flag=True, help="Compare all texts with each other.")
def similarity(**arguments: Any) -> None:
    """Give the cosines between words or texts.

    The first text is compared with the others, or with a table's rows. A table alone
    gives a matrix or, with two columns, a cosine for each pair.

    \b
    Examples:
      sklearn-lsa similarity doctor nurse lawyer --space en.lsa
      sklearn-lsa similarity pairs.csv --text prime --text target --space en.lsa
    """
    _run("lookup", arguments | {"job": "similarity"})


@app.command()
@_lookup_options(needs_space=True)
@_option("-n", "N", "How many; 10 by default.", type=click.IntRange(1), default=10)
def neighbours(**arguments: Any) -> None:
    """List the words that are nearest to each word or text.

    \b
    Example:
      sklearn-lsa neighbours hospital --space en.lsa
    """
    _run("lookup", arguments | {"job": "neighbours"})


@app.command()
@_lookup_options(needs_space=False)
def coherence(**arguments: Any) -> None:
    """Measure how well each text's sentences follow from one another.

    \b
    Example:
      sklearn-lsa coherence stories.xlsx --space en.lsa -o coherence.xlsx
    """
    _run("lookup", arguments | {"job": "coherence"})


@app.command()
def demo() -> None:
    """Show the method on the bundled essays about the heart."""
    import_extra("sklearn_lsa.cli.commands.demo", "cli").run()
