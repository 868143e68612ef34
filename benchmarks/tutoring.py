"""Coverage beside simpler measures: accuracy, feedback, negation, rambling and speed.

Run all parts, or name some: python benchmarks/tutoring.py rambling speed
"""

import re
import sys
import time
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import read, seconds, show
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import normalize

from sklearn_lsa import LSAVectorizer, PretrainedJudge, SpanCoverage
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.words import split_words

UNRELATED_BOOKS = ["business", "government", "psychology", "sociology", "us_history"]
ESSAY_POINTS = [
    "Computers let people talk with friends and family far away.",
    "Computers help people learn about other places.",
    "People who use computers too much get less exercise.",
]
AUXILIARY = re.compile(
    r"\b(is|are|was|were|will|would|can|could|should|must|does|do|did)\b"
)
FEEDBACK_SETS = ["beetle", "dt_grade", "scientsbank"]


class Question(NamedTuple):
    """A question of a set, with its rubric and its scored answers."""

    set: str
    half: str
    text: str | None
    expectations: list[list[str]]
    answers: pd.DataFrame

    def model(self, **options):
        """Fit on the answers, without their scores."""
        model = SpanCoverage(self.expectations, question=self.text, **options)
        return model.fit(self.answers["text"])


def labelled_questions(name):
    """Yield the text, the one expectation and the answers of each question of a set."""
    references = read("answers/beetle_references.csv.gz").groupby("prompt")["reference"]
    for prompt, rows in read(f"answers/{name}.csv.gz").groupby("prompt"):
        first = rows.iloc[0]
        wordings = (
            references.get_group(prompt)
            if name == "beetle"
            else first["reference"].split("\n")
        )
        if "label" in rows:
            rows = rows.assign(score=1.0 * (rows["label"] == "correct"))
        text = f"{first.get('problem', '')} {first['question']}".strip()
        yield text, [[wording for wording in wordings if wording.strip()]], rows


def rubric_questions(name):
    """Yield the same for a set whose references are cut into several expectations."""
    points = read("coverage/expectations.csv").query("set == @name").groupby("question")
    answers = read("coverage/answers.csv.gz").astype({"question": str})
    texts = (
        {}
        if name == "asap_sas"
        else read(f"answers/{name}.csv.gz").groupby("prompt")["question"].first()
    )
    for key, rows in answers.query("set == @name").groupby("question"):
        yield (
            texts.get(key),
            [[each] for each in points.get_group(key)["expectation"]],
            rows,
        )


def paragraph_questions(name):
    """Yield the same for a set whose references are paragraphs."""
    for _, rows in read(f"answers/{name}.csv.gz").groupby("prompt"):
        yield None, [[rows["reference"].iloc[0]]], rows


def questions(source, names):
    """Yield the questions whose scores vary; every other one is for development."""
    for name in names:
        varied = (each for each in source(name) if each[2]["score"].nunique() > 1)
        for number, each in enumerate(varied):
            yield Question(name, "held out" if number % 2 else "development", *each)


def show_by_half(title, rows, by="set"):
    table = pd.DataFrame(rows)
    table = pd.concat([table.assign(half="all"), table])
    means = table.groupby(["half", by]).mean(numeric_only=True)
    show(title, means)
    show(f"The mean of each {by}'s figure", means.groupby("half").mean())


def first_reference(alternatives):
    return alternatives.strip().split("\n")[0]


def textbook_space():
    passages = read("corpora/openstax_passages.csv.gz")
    return FrozenEstimator(
        LSAVectorizer().fit(passages.query("book == 'physics'")["text"])
    )


def space_of(expected, answers):
    return SpanCoverage(expected, unit="sentence").fit(answers).vectorizer_


def word_overlap(expectations, answers):
    wanted = [[set(split_words(text)) for text in each] for each in expectations]
    said = [set(split_words(text)) for text in answers]
    return np.array(
        [
            [max(len(w & words) / len(w) for w in each) for each in wanted]
            for words in said
        ]
    )


def accuracy():
    rows, marks, textbook = [], [], textbook_space()
    for question in [
        *questions(rubric_questions, ["asap_sas", "mohler", "scientsbank"]),
        *questions(labelled_questions, ["dt_grade", "beetle", "arabic"]),
        *questions(paragraph_questions, ["stita", "cunlp"]),
    ]:
        answers, scores = question.answers["text"], question.answers["score"]
        model, firsts = question.model(), [each[0] for each in question.expectations]
        measures = {
            "overlap": word_overlap(question.expectations, answers),
            "sentence span": SpanCoverage(firsts, unit="sentence").fit_transform(
                answers
            ),
            "with a textbook": question.model(vectorizer=textbook).transform(answers),
            "default": model.transform(answers),
        }
        keys = {"set": question.set, "half": question.half}
        rows.append(keys.copy())
        for method, coverage in measures.items():
            means = coverage.mean(axis=1)
            rows[-1][method] = np.corrcoef(means, scores)[0, 1] if np.ptp(means) else 0
        if question.set == "asap_sas":
            covers = measures["default"].max(axis=1) >= model.threshold
            marks.append(
                pd.DataFrame(
                    {
                        **keys,
                        "prompt": question.answers["question"],
                        "full marks": np.where(scores == scores.max(), covers, np.nan),
                        "no marks": np.where(scores == 0, covers, np.nan),
                    }
                )
            )
    show_by_half("Pearson r with scores", rows)
    show_by_half("ASAP-SAS answers that cover a point", pd.concat(marks))
    show_by_half("The same, by prompt", pd.concat(marks), "prompt")


def negate(text):
    """Drop the first "not", or else put one after the first auxiliary verb."""
    negated, n = re.subn(r"\bnot\b ?", "", text, count=1)
    return negated if n else AUXILIARY.sub(r"\1 not", text, count=1)


def no_conflicts(wordings, said, matches, is_opposite, is_other_number):
    credits = matches.ordered_credits(wordings, matches.count_in_order(wordings))
    none = np.zeros_like(matches.term)
    return credits * ~(is_opposite | is_other_number), none > 0, none


def feedback():
    rows, negations, pasted = [], [], []
    for question in questions(labelled_questions, FEEDBACK_SETS):
        model, texts = question.model(), question.answers["text"]
        keys = {"set": question.set, "half": question.half}
        given = {text: model.dialogue([text]).feedback for text in texts.unique()}
        found = model.check(texts)
        with patch("sklearn_lsa.matching.matcher.find_conflicts", no_conflicts):
            blind = model.transform(texts)[:, 0]
        table = {
            "label": question.answers["label"].to_numpy(),
            "very positive": (texts.map(given) == "very positive").to_numpy(),
            "contradicted": found["contradicted"],
            **{f"reach {t}": found["coverage"] >= t for t in (0.4, 0.5, 0.6, 0.7, 0.8)},
            "0.6 without denials": blind >= model.threshold,
        }
        rows.append(pd.DataFrame({**keys, **table}))
        negated = [negate(t) for t in question.expectations[0] if negate(t) != t]
        found = model.check(negated)[["covered", "contradicted"]]
        negations.append(found.assign(**keys))
        pasted.append({**keys, "coverage": model.transform([question.text]).max()})
    table = pd.concat(rows)
    show_by_half("Correct answers", table.query("label == 'correct'"))
    show_by_half(
        "Wrong answers", table.query("label in ['incorrect', 'contradictory']")
    )
    show_by_half("References negated by rule", pd.concat(negations))
    show_by_half("The question pasted back", pasted)


def judge():
    """Needs the extra ``pretrained``, and so runs only when it is named."""
    rows = []
    for question in questions(labelled_questions, FEEDBACK_SETS):
        answers = question.answers.query(
            "label in ['correct', 'incorrect', 'contradictory']"
        )
        answers = answers.sample(frac=1, random_state=1)[:15]
        table = {
            "set": question.set,
            "half": question.half,
            "right": answers["label"] == "correct",
        }
        for name, chosen in ("without", None), ("with", PretrainedJudge()):
            table[name] = (
                question.model(judge=chosen).transform(answers["text"])[:, 0] >= 0.6
            )
        rows.append(pd.DataFrame(table))
    table = pd.concat(rows)
    show_by_half("Correct answers that are covered", table[table["right"]])
    show_by_half("Wrong answers that are covered", table[~table["right"]])


def rambling():
    passages = read("corpora/openstax_passages.csv.gz")
    texts = passages[passages["book"].isin(UNRELATED_BOOKS)]["text"]
    sample = texts.sample(2000, random_state=1)
    sentences = [sentence for text in sample for sentence in split_sentences(text)]
    rambles = np.random.default_rng(1).choice(sentences, (5, 100)).tolist()
    settings = {
        "default": {},
        "gate=0": {"gate": 0},
        "unit='sentence'": {"unit": "sentence"},
        "unit='word'": {"unit": "word"},
    }
    textbook, rows = textbook_space(), []
    for _, answers in read("answers/dt_grade.csv.gz").groupby("prompt"):
        expected = [first_reference(answers["reference"].iloc[0])]
        own = FrozenEstimator(space_of(expected, answers["text"]))
        for name, options in settings.items():
            for trained_on, space in [("answers", own), ("physics", textbook)]:
                model = SpanCoverage(expected, space, **options).fit()
                rows += [(name, trained_on, c) for c in model.transform(rambles)[:, 0]]
    table = pd.DataFrame(rows, columns=["setting", "space", "coverage"])
    table = table.groupby(["setting", "space"], sort=False)["coverage"]
    show("Coverage by 100 unrelated sentences", table.agg(["mean", "max"]))


def pumpkin():
    # The dialogue is from Hu et al. (2003).
    expectation = "The pumpkin will land in the runner's hands."
    turns = [
        "I think, correct me if I am wrong, it will not land before or behind the man.",
        "The reason is clear, they have the same horizontal speed.",
        "The pumpkin will land in the runner's hand.",
        "Did I say anything wrong?",
        "Come on, I thought I have said that.",
    ]
    model = SpanCoverage([expectation], textbook_space()).fit()
    trace = model.trace(turns).set_index("turn")
    show("The pumpkin", trace[["sum_cosine", "novelty", "gain", "coverage"]])
    variants = [
        turns[2],
        turns[2].replace("pumpkin", "banana"),
        turns[2].replace("will", "will not"),
        "It will be in the",
    ]
    show("One turn alone", pd.Series(model.transform(variants)[:, 0], variants))


def plain_loop(vectorizer, expectations, answers):
    targets = normalize(vectorizer.transform(expectations)).T
    coverage = []
    for answer in answers:
        turns = vectorizer.transform(split_sentences(answer) or [""]).T
        weights = np.linalg.lstsq(turns, targets, rcond=None)[0]
        coverage.append(np.linalg.norm(turns @ weights, axis=0))
    return np.array(coverage)


def time_transform(expected, answers):
    model = SpanCoverage(expected).fit(answers)
    space = space_of(expected, answers)
    loop = seconds(lambda: plain_loop(space, expected, answers), 2)
    default = seconds(lambda: model.transform(answers))
    return {
        "answers": len(answers),
        "words each": round(np.mean([len(text.split()) for text in answers])),
        "plain loop": loop,
        "default": default,
        "times as fast": loop / default,
        "check": seconds(lambda: model.check(answers), 1),
        "default, 10x the answers": seconds(lambda: model.transform(answers * 10), 1),
    }


def time_turns(model, turns):
    dialogue, times = model.dialogue(), []
    for turn in turns:
        start = time.perf_counter()
        dialogue.add(turn)
        times.append(time.perf_counter() - start)
    return {
        "ms at turn 100": 1000 * np.median(times[85:115]),
        "s for 300 turns": sum(times[:300]),
        "s for 3,000 turns": sum(times),
        "ratio": sum(times) / sum(times[:300]),
    }


def speed():
    prompts = [
        ([each[0] for each in question.expectations], question.answers["text"].tolist())
        for question in questions(rubric_questions, ["asap_sas"])
    ]
    rows = [time_transform(*prompt) for prompt in prompts]
    essays = read("essays/asap_aes.csv.gz").query("prompt == 1")["text"].tolist()
    rows.append(time_transform(ESSAY_POINTS, essays))
    show("Seconds to transform four ASAP-SAS prompts, then essays", pd.DataFrame(rows))

    expected, answers = prompts[-1]
    sentences = [sentence for text in answers for sentence in split_sentences(text)]
    turns = np.random.default_rng(0).choice(sentences, 3000).tolist()
    rows = {
        unit: time_turns(SpanCoverage(expected[:5], unit=unit).fit(answers), turns)
        for unit in ("auto", "sentence")
    }
    show("Turns on the topic", pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (accuracy, feedback, rambling, pumpkin, speed, judge)
    }
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"The parts are: {', '.join(parts)}.")
    for name in sys.argv[1:] or list(parts)[:-1]:
        parts[name]()
