"""The commands and their options.

Each command imports its work when it runs, so that help appears at once.
"""

# ruff: noqa: D301 (the parser keeps the lines of a paragraph that starts with \b)

import codecs
from pathlib import Path
from typing import Annotated

import typer

from sklearn_lsa.cli.options import Layout
from sklearn_lsa.extras import import_extra

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _known_encoding(name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise typer.BadParameter("try a name such as utf-8, cp1251 or gbk.") from None


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sklearn-lsa {version('sklearn-lsa')}")
        raise typer.Exit


def _option(metavar: str, description: str, *names: str) -> object:
    return typer.Option(*names, metavar=metavar, help=description, show_default=False)


def _argument(metavar: str, description: str) -> object:
    return typer.Argument(metavar=metavar, help=description, show_default=False)


_File = Annotated[Path, _argument("FILE", "Essays and scores: .xlsx, .csv or .tsv.")]
_Text = Annotated[str | None, _option("COLUMN", "The column of texts.", "--text")]
_Score = Annotated[str | None, _option("COLUMN", "The column of scores.", "--score")]
_Prompt = Annotated[
    str | None,
    _option("COLUMN", "The column of questions. Each gets its own model.", "--prompt"),
]
_OneModel = Annotated[
    bool, typer.Option("--one-model", help="Use one model for all prompts.")
]
_Raters = Annotated[
    tuple[str, str] | None,
    _option(
        "A B",
        "Two raters' columns, to set their agreement beside the machine's. Without a "
        "score column, the score is their mean.",
        "--raters",
    ),
]
_Ungraded = Annotated[
    list[str] | None,
    _option("MARK", "Like an empty cell, means not graded. Repeatable.", "--ungraded"),
]
_Scale = Annotated[
    tuple[float, float] | None,
    _option("LOW HIGH", "The lowest and highest score that can be given.", "--scale"),
]
_Source = Annotated[
    list[Path] | None,
    _option("FILE", "A text that students might copy from. Repeatable.", "--source"),
]
_Space = Annotated[
    Path | None, _option("FILE", "A space made by the space command.", "--space")
]
_Sheet = Annotated[str | None, _option("NAME", "The sheet to read.", "--sheet")]
_Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of text files, if not UTF-8, UTF-16 or Windows-1252.",
        callback=_known_encoding,
    ),
]


@app.callback()
def _commands(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Show the version.", callback=_show_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Score essays in a spreadsheet, having learned from those you graded.

    \b
    Examples:
      sklearn-lsa demo
      sklearn-lsa score essays.xlsx -o scored.xlsx
      sklearn-lsa score --help
    """


@app.command()
def score(
    file: _File,
    more: Annotated[
        Path | None, _argument("MORE", "Score this table instead of FILE's rest.")
    ] = None,
    *,
    output: Annotated[
        Path, _option("OUT", "The .xlsx or .csv to write.", "-o", "--output")
    ],
    text: _Text = None,
    score: _Score = None,
    prompt: _Prompt = None,
    one_model: _OneModel = False,
    raters: _Raters = None,
    ungraded: _Ungraded = None,
    scale: _Scale = None,
    source: _Source = None,
    space: _Space = None,
    sheet: _Sheet = None,
    more_sheet: Annotated[
        str | None,
        _option("NAME", "The sheet to score, in MORE or else in FILE.", "--more-sheet"),
    ] = None,
    encoding: _Encoding = None,
) -> None:
    """Learn from the graded essays and score the others.

    OUT has every row and column of the table, and adds predicted_score, low, high,
    needs_review and reasons. Columns with usual names, such as Essay, Score and
    Prompt, are found without options.

    \b
    Examples:
      sklearn-lsa score essays.xlsx -o scored.xlsx
      sklearn-lsa score last_year.csv this_year.csv -o scored.csv
      sklearn-lsa score quiz.xlsx -o out.xlsx --score Total --ungraded absent
    """
    layout = Layout(
        text, score, prompt, one_model, raters, ungraded or [], scale, sheet, encoding
    )
    import_extra("sklearn_lsa.cli.score", "cli").run(
        file, more, more_sheet, output, layout, source or [], space
    )


@app.command()
def evaluate(
    file: _File,
    output: Annotated[Path, _option("OUT", "The .html to write.", "-o", "--output")],
    text: _Text = None,
    score: _Score = None,
    prompt: _Prompt = None,
    one_model: _OneModel = False,
    raters: _Raters = None,
    subgroup: Annotated[
        str | None,
        _option("COLUMN", "Compare groups of students for fairness.", "--subgroup"),
    ] = None,
    ungraded: _Ungraded = None,
    scale: _Scale = None,
    source: _Source = None,
    space: _Space = None,
    sheet: _Sheet = None,
    encoding: _Encoding = None,
) -> None:
    """Report how well the machine's scores agree with yours.

    Each graded essay is scored by a model that has not seen it.

    \b
    Examples:
      sklearn-lsa evaluate essays.xlsx -o report.html
      sklearn-lsa evaluate exam.csv -o report.html --raters First Second
    """
    layout = Layout(
        text, score, prompt, one_model, raters, ungraded or [], scale, sheet, encoding
    )
    import_extra("sklearn_lsa.cli.evaluate", "cli").run(
        file, output, layout, subgroup, source or [], space
    )


@app.command()
def space(
    corpus: Annotated[
        Path, _argument("CORPUS", "A table, a text file, or a folder of text files.")
    ],
    output: Annotated[Path, _option("FILE", "The space to write.", "-o", "--output")],
    dimensions: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="By default 300, or fewer in a small corpus."
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Fit on N Dask processes, for a very large corpus."
        ),
    ] = None,
    text: _Text = None,
    sheet: _Sheet = None,
    encoding: _Encoding = None,
) -> None:
    """Learn word meanings from a textbook, for use with --space.

    A table holds a passage in each row. Text files are cut into passages.

    \b
    Examples:
      sklearn-lsa space chapters/ -o biology.lsa
      sklearn-lsa score essays.xlsx -o scored.xlsx --space biology.lsa
    """
    layout = Layout(text=text, sheet=sheet, encoding=encoding)
    import_extra("sklearn_lsa.cli.space", "cli").run(
        corpus, output, layout, dimensions, workers
    )


@app.command()
def demo() -> None:
    """Show the method on the bundled essays about the heart."""
    import_extra("sklearn_lsa.cli.demo", "cli").run()
