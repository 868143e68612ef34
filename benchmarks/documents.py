"""Whether each format gives a table's scores, and how long documents take to read.

Usage: python benchmarks/documents.py [same time]. It needs LibreOffice, with its
English hyphenation.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

import pandas as pd
from command_line import command, quietly
from formats import paragraphs
from harness import read, show

SUFFIXES = "docx", "odt", "rtf", "pdf", "html"
TITLE, NOTE = "My answer", "We talked about this in class last week."
SPACES = {
    name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
    for name in ("office", "style", "text")
}
SPACES["fo"] = "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document {} office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Body" style:family="paragraph">
<style:paragraph-properties fo:line-height="200%" fo:text-indent="1cm"/>
<style:text-properties fo:hyphenate="true" fo:language="en" fo:country="US"/>
</style:style><style:style style:name="Footnote" style:family="paragraph">
<style:text-properties fo:font-size="10pt"/></style:style></office:styles>
<office:automatic-styles><style:page-layout style:name="A"/></office:automatic-styles>
<office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="A"><style:footer>
<text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text><text:h>{}</text:h>{}</office:text></office:body>
</office:document>"""
PARAGRAPH = '<text:p text:style-name="Body">{}</text:p>'
FOOTNOTE = f"""<text:note text:note-class="footnote"><text:note-citation>1\
</text:note-citation><text:note-body><text:p text:style-name="Footnote">{NOTE}</text:p>\
</text:note-body></text:note>"""


def save_documents() -> None:
    """Train a grader, and save 100 other essays in a table and in each format."""
    essays = read("essays/asap_aes.csv.gz").query("prompt in (1, 2, 5, 8)")
    rows = essays.groupby("prompt").sample(175, random_state=0)
    new = rows.groupby("prompt").tail(25).sort_values(["prompt", "id"])
    rows.drop(new.index)[["prompt", "text", "score"]].to_csv("old.csv", index=False)
    quietly("train old.csv -o a.grader")
    parts = new["text"].map(paragraphs)
    texts = parts.map(lambda own: "\n\n".join([TITLE, *own, NOTE]))
    new[["prompt"]].assign(text=texts).to_csv("new.csv", index=False)
    spaces = " ".join(f'xmlns:{name}="{url}"' for name, url in SPACES.items())
    for prompt, group in new.groupby("prompt"):
        Path(f"txt/{prompt}").mkdir(parents=True)
        for row, number in group["id"].items():
            body = "".join(
                PARAGRAPH.format(escape(part) + FOOTNOTE * (not i))
                for i, part in enumerate(parts[row])
            )
            Path(f"{number}.fodt").write_text(
                DOCUMENT.format(spaces, TITLE, body), "utf-8"
            )
            Path(f"txt/{prompt}/{number}.txt").write_text(texts[row], "utf-8")
        for suffix in SUFFIXES:
            convert = (
                f"soffice --headless --convert-to {suffix} --outdir {suffix}/{prompt}"
            )
            files = [f"{number}.fodt" for number in group["id"]]
            subprocess.run([*convert.split(), *files], check=True, capture_output=True)


def same() -> None:
    quietly("score new.csv --model a.grader -o table.csv")
    columns, figures = ["predicted_score", "reasons"], {}
    expected = pd.read_csv("table.csv").fillna("")[columns]
    for suffix in SUFFIXES:
        quietly(f"score {suffix} --model a.grader --prompt Folder -o {suffix}.csv")
        found = pd.read_csv(f"{suffix}.csv").fillna("")[columns]
        figures[suffix] = {
            "same score and flags": found.eq(expected).all(axis=1).sum(),
            "hidden text": found["reasons"].str.contains("hidden").sum(),
        }
    show("Of 100 essays", pd.DataFrame(figures))


def time() -> None:
    figures = {}
    for suffix in "txt", "docx", "pdf":
        line = f"pick {suffix} --prompt Folder -o first.csv"
        figures[suffix] = {"pick, 100": min(command(line)["seconds"] for _ in range(3))}
        for file in sorted(Path(suffix).glob("*/*")):
            (folder := Path(f"many-{suffix}", file.parent.name)).mkdir(
                0o777, True, True
            )
            for copy in range(15):
                shutil.copy(file, folder / f"{copy}{file.name}")
        line = f"score many-{suffix} --model a.grader --prompt Folder -o many.csv"
        figures[suffix]["score, 1,500"] = command(line)["seconds"]
    show("Seconds", pd.DataFrame(figures))


if __name__ == "__main__":
    parts, home = [same, time], Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        save_documents()
        for part in [part for part in parts if part.__name__ in sys.argv] or parts:
            part()
        os.chdir(home)
