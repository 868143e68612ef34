"""Time, peak memory and results of the command line, from start to finish.

Name parts to run only those: ``start tables class prompts refusals corpus`` measure
time, and ``teacher estimate`` measure results.
Set ``BASELINE`` to a checkout of another release to time its commands as well.
"""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
from harness import read, seconds, show

from sklearn_lsa import EssayGrader, agreement_report
from sklearn_lsa.cli.app import app
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.reading import read_table
from sklearn_lsa.files.tables.writing import write_table
from sklearn_lsa.metrics import quadratic_weighted_kappa

PLAIN_LETTERS = list("FDCBA")
SIGNED_LETTERS = ["F", *(letter + sign for letter in "DCBA" for sign in ("-", "", "+"))]
ESSAYS = "essays/asap_aes.csv.gz"
# A process of its own: a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys
done = subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL)
print(done.returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def python(
    *arguments: str, expected_code: int = 0, **environment: str
) -> dict[str, float]:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    elapsed = time.perf_counter() - start
    code, peak = map(int, done.stdout.split())
    if code != expected_code:
        sys.exit(f"{arguments} ended with {code}: {done.stderr}")
    per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return {"seconds": elapsed, "peak MB": peak / per_megabyte}


def command(line: str, expected_code: int = 0) -> dict[str, float]:
    return python("-m", "sklearn_lsa", *line.split(), expected_code=expected_code)


def compared(line: str) -> dict[str, float]:
    figures = command(line)
    if baseline := os.environ.get("BASELINE"):
        old = python("-m", "sklearn_lsa", *line.split(), PYTHONPATH=baseline)
        figures |= {f"baseline {name}": value for name, value in old.items()}
        figures["speed-up"] = old["seconds"] / figures["seconds"]
    return figures


def quietly(line: str) -> None:
    """Run a command in this process, where only its results matter."""
    with Path("log.txt").open("a") as log, redirect_stdout(log):
        app(line.split(), standalone_mode=False)


def start() -> dict[str, dict[str, float]]:
    return {
        "--help": command("--help"),
        "import sklearn, for comparison": python("-c", "import sklearn"),
        "demo": command("demo"),
    }


def tables(essays: pd.DataFrame) -> dict[str, dict[str, float]]:
    essays.to_csv("all.csv", index=False)
    table = read_table(Path("all.csv"), ReadOptions())
    jobs = {
        "write .csv": (
            lambda: write_table(table, ["new"], {}, Path("out.csv")),
            lambda: essays.to_csv("peer.csv", index=False),
        ),
        "write .xlsx": (
            lambda: write_table(table, ["new"], {}, Path("out.xlsx")),
            lambda: essays.to_excel("peer.xlsx", index=False, engine="xlsxwriter"),
        ),
        "read .csv": (
            lambda: read_table(Path("all.csv"), ReadOptions()),
            lambda: pd.read_csv("all.csv"),
        ),
        "read .xlsx": (
            lambda: read_table(Path("peer.xlsx"), ReadOptions()),
            lambda: pd.read_excel("peer.xlsx", engine="openpyxl"),
        ),
    }
    return {
        name: {"seconds": seconds(ours, 1), "pandas": seconds(peer, 1)}
        for name, (ours, peer) in jobs.items()
    }


def one_class(essays: pd.DataFrame) -> dict[str, dict[str, float]]:
    rows = essays[essays["prompt"] == 1].sample(550, random_state=0, ignore_index=True)
    rows.assign(score=rows["score"][:150]).to_excel("class.xlsx", index=False)
    return {
        "score: 150 graded, 400 not": compared("score class.xlsx -o out.xlsx"),
        "evaluate: 150 graded": compared("evaluate class.xlsx -o out.html"),
    }


def many_prompts() -> dict[str, dict[str, float]]:
    essays = read("essays/portuguese.csv.gz")[["prompt", "text", "score"]]
    sizes = essays["prompt"].value_counts()
    rows = essays[essays["prompt"].isin(sizes.index[sizes >= 18][:30])]
    rows = rows.groupby("prompt").head(18)
    graded = rows.groupby("prompt").cumcount() < 16
    rows.assign(score=rows["score"][graded]).to_excel("many.xlsx", index=False)
    name = f"score: {rows['prompt'].nunique()} prompts of 16 graded essays"
    return {name: compared("score many.xlsx -o out.xlsx")}


def teacher(essays: pd.DataFrame) -> dict[str, dict[str, float]]:
    """From a zip of 160 essays and 80 letter grades, with no other option."""
    figures = {}
    for prompt, group in essays.groupby("prompt"):
        samples = [group.sample(160, random_state=seed) for seed in range(3)]
        figures[f"prompt {prompt}"] = {
            name: np.mean([agreement_in_letters(rows, letters) for rows in samples])
            for name, letters in [
                ("F to A+", SIGNED_LETTERS),
                ("F to A", PLAIN_LETTERS),
            ]
        }
    return figures | {"mean": pd.DataFrame(figures).mean(axis=1).to_dict()}


def agreement_in_letters(rows: pd.DataFrame, letters: list[str]) -> float:
    # Each score has its own letter if there are enough; else they go by rank.
    places = rows["score"] - rows["score"].min()
    if places.max() >= len(letters):
        places = rows["score"].rank() * len(letters) // (len(rows) + 1)
    names = [f"Pupil {i}_{i}_assignsubmission_file/essay.txt" for i in rows["id"]]
    truth = pd.Series(np.array(letters)[places.astype(int)], names)
    with zipfile.ZipFile("class.zip", "w") as archive:
        for name, text in zip(names, rows["text"], strict=True):
            archive.writestr(name, text)
    quietly("pick class.zip -n 80 -o first.csv")
    first = pd.read_csv("first.csv")
    first.assign(Score=first["File"].map(truth)).to_csv("grades.csv", index=False)
    quietly("train class.zip --grades grades.csv -o class.grader")
    quietly("score class.zip --model class.grader -o out.csv --feedback out.html")
    rest = pd.read_csv("out.csv", index_col="File").drop(first["File"])
    marks = truth[rest.index], rest["predicted_score"]
    return quadratic_weighted_kappa(*marks, levels=letters)


def estimate(essays: pd.DataFrame) -> dict[str, dict[str, float]]:
    """QWK as score estimates it, as evaluate does, and on 500 unseen essays."""
    rows = []
    for n in 30, 150:
        for _, group in essays.groupby("prompt"):
            sample = group.sample(n + 500, random_state=0)
            texts, scores = sample["text"].to_numpy(), sample["score"].to_numpy()
            grader = EssayGrader().fit(texts[:n], scores[:n])
            report = agreement_report(EssayGrader(), texts[:n], scores[:n])
            own = quadratic_weighted_kappa(scores[:n], grader.held_out_scores_)
            unseen = quadratic_weighted_kappa(scores[n:], grader.predict(texts[n:]))
            rows.append((f"{n} graded", own, report.metrics["machine"]["qwk"], unseen))
    table = pd.DataFrame(rows, columns=["n", "score", "evaluate", "unseen"])
    return table.groupby("n").mean().T.to_dict()


def refusals() -> dict[str, dict[str, float]]:
    with Path("large.csv").open("wb") as file:
        file.truncate(2_000_000_000)
    with zipfile.ZipFile("packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 410_000_000)
    Path("many.csv").write_text("essay,score\n" + "It beats,1\n" * 200_001)
    with zipfile.ZipFile("many.zip", "w") as archive:
        for number in range(50_001):
            archive.writestr(f"{number}.txt", "")
    Path("long.csv").write_text("essay,score\n" + "word " * 2_000_000 + ",\nA,1")
    return {
        name: command(f"score {file} -o out.csv", expected_code=1)
        for name, file in [
            ("a 2 GB file", "large.csv"),
            ("a workbook that unpacks to 410 MB", "packed.xlsx"),
            ("a 10 MB essay", "long.csv"),
            ("200,001 graded rows", "many.csv"),
            ("a zip of 50,001 files", "many.zip"),
        ]
    }


def corpus(essays: pd.DataFrame) -> dict[str, dict[str, float]]:
    hidden = essays.assign(score=essays["score"].mask(essays["fold"] == 0))
    hidden.to_excel("asap.xlsx", index=False)
    line = "score asap.xlsx -o out.xlsx --prompt prompt"
    return {f"score: {len(essays):,} essays, 8 prompts": compared(line)}


def main() -> None:
    essays, home = read(ESSAYS), Path.cwd()
    parts = {
        "start": start,
        "tables": lambda: tables(essays),
        "class": lambda: one_class(essays),
        "prompts": many_prompts,
        "refusals": refusals,
        "corpus": lambda: corpus(essays),
        "teacher": lambda: teacher(essays),
        "estimate": lambda: estimate(essays),
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            show(name, pd.DataFrame(parts[name]()).T)
        os.chdir(home)


if __name__ == "__main__":
    main()
