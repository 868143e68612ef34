"""Coverage beside word overlap and the vector sum: accuracy, rambling and speed.

Run all parts, or name some: python benchmarks/tutoring.py rambling speed
"""

import sys
import time

import numpy as np
import pandas as pd
from harness import read, seconds, show
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import normalize

from sklearn_lsa import LSAVectorizer, SpanCoverage
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.words import split_words

UNRELATED_BOOKS = ["business", "government", "psychology", "sociology", "us_history"]
ESSAY_POINTS = [
    "Computers let people talk with friends and family far away.",
    "Computers help people learn about other places.",
    "People who use computers too much get less exercise.",
]


def questions():
    """Yield each question's set, expectations, answers and scores."""
    expectations = read("coverage/expectations.csv").groupby(["set", "question"])
    answers = read("coverage/answers.csv.gz").astype({"question": str})
    for key, rows in answers.groupby(["set", "question"]):
        expected = expectations.get_group(key)["expectation"].tolist()
        yield key[0], expected, rows["text"].tolist(), rows["score"]
    for name in "dt_grade", "beetle", "arabic":
        for _, rows in read(f"answers/{name}.csv.gz").groupby("prompt"):
            scores = rows["score"] if "score" in rows else rows["label"] == "correct"
            expected = [first_reference(rows["reference"].iloc[0])]
            yield name, expected, rows["text"].tolist(), scores.astype(float)


def first_reference(alternatives):
    return alternatives.strip().split("\n")[0]


def textbook_space():
    passages = read("corpora/openstax_passages.csv.gz")
    return FrozenEstimator(
        LSAVectorizer().fit(passages.query("book == 'physics'")["text"])
    )


def word_overlap(expectations, answers):
    wanted = [set(split_words(text)) for text in expectations]
    said = [set(split_words(text)) for text in answers]
    return np.array([[len(w & words) / len(w) for w in wanted] for words in said])


def vector_sum(expectations, answers):
    vectors = normalize(LSAVectorizer().fit_transform(answers + expectations))
    return vectors[: len(answers)] @ vectors[len(answers) :].T


def accuracy():
    rows, verdicts = [], []
    for name, expected, answers, scores in questions():
        if scores.nunique() < 2:
            continue
        model = SpanCoverage(expected).fit(answers)
        space = FrozenEstimator(model.vectorizer_)
        measures = {
            "overlap": word_overlap(expected, answers),
            "vector sum": vector_sum(expected, answers),
            "default": model.transform(answers),
            "word": SpanCoverage(expected, space, unit="word").fit_transform(answers),
        }
        rows.append({"set": name})
        for method, coverage in measures.items():
            means = coverage.mean(axis=1)
            rows[-1][method] = np.corrcoef(means, scores)[0, 1] if np.ptp(means) else 0
        if name == "scientsbank" and len(expected) == 1:
            for method in "default", "word":
                pairs = zip(scores == 1, measures[method][:, 0], strict=True)
                verdicts += [(method, *pair) for pair in pairs]

    table = pd.DataFrame(rows)
    sets = table.groupby("set", sort=False)
    show("Pearson r with scores", sets.mean().assign(questions=sets.size()))
    # Settings were chosen on every other question of the first three sets.
    held_out = table[sets.cumcount() % 2 == 1].groupby("set", sort=False).mean()
    show("Every second question alone", held_out.head(3))

    table = pd.DataFrame(verdicts, columns=["method", "right", "coverage"])
    shares = {t: table["coverage"] >= t for t in (0.4, 0.5, 0.6, 0.7, 0.8)}
    shares = pd.DataFrame(shares).groupby([table["method"], table["right"]]).mean()
    show("Share of SciEntsBank answers that reach a threshold", shares)


def rambling():
    passages = read("corpora/openstax_passages.csv.gz")
    texts = passages[passages["book"].isin(UNRELATED_BOOKS)]["text"]
    sample = texts.sample(2000, random_state=1)
    sentences = [sentence for text in sample for sentence in split_sentences(text)]
    rambles = np.random.default_rng(1).choice(sentences, (5, 100)).tolist()
    settings = {
        "default": {},
        "gate=0": {"gate": 0},
        "positive=False": {"positive": False},
        "unit='word'": {"unit": "word"},
    }
    textbook, rows = textbook_space(), []
    for _, answers in read("answers/dt_grade.csv.gz").groupby("prompt"):
        expected = [first_reference(answers["reference"].iloc[0])]
        own = FrozenEstimator(SpanCoverage(expected).fit(answers["text"]).vectorizer_)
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
    by_word = SpanCoverage(expected, FrozenEstimator(model.vectorizer_), unit="word")
    by_word.fit()
    loop = seconds(lambda: plain_loop(model.vectorizer_, expected, answers), 2)
    default = seconds(lambda: model.transform(answers))
    return {
        "answers": len(answers),
        "words each": round(np.mean([len(text.split()) for text in answers])),
        "plain loop": loop,
        "default": default,
        "times as fast": loop / default,
        "word": seconds(lambda: by_word.transform(answers), 2),
        "default, 10x the answers": seconds(lambda: model.transform(answers * 10), 1),
    }


def time_turns(model, sentences):
    times = np.zeros((9, 102))
    for run, turns in enumerate(np.random.default_rng(0).choice(sentences, (9, 102))):
        dialogue = model.dialogue()
        for number, turn in enumerate(turns.tolist()):
            start = time.perf_counter()
            dialogue.add(turn)
            times[run, number] = 1000 * (time.perf_counter() - start)
    return {f"turn {n}": np.median(times[:, n - 3 : n + 2]) for n in (10, 100)}


def speed():
    prompts = [each for each in questions() if each[0] == "asap_sas"]
    rows = [time_transform(expected, answers) for _, expected, answers, _ in prompts]
    essays = read("essays/asap_aes.csv.gz").query("prompt == 1")["text"].tolist()
    rows.append(time_transform(ESSAY_POINTS, essays))
    show("Seconds to transform four ASAP-SAS prompts, then essays", pd.DataFrame(rows))

    _, expected, answers, _ = prompts[-1]
    sentences = [sentence for text in answers for sentence in split_sentences(text)]
    space = FrozenEstimator(SpanCoverage(expected).fit(answers).vectorizer_)
    rows = {
        unit: time_turns(SpanCoverage(expected, space, unit=unit).fit(), sentences)
        for unit in ("sentence", "word")
    }
    show("Milliseconds for a turn on the topic", pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, rambling, pumpkin, speed)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"The parts are: {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
