"""Draw the README's figure from the bundled essays.

Usage: python benchmarks/figure.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.pipeline import make_pipeline

from sklearn_lsa import (
    AgreementDisplay,
    CoverageDisplay,
    DimensionCurveDisplay,
    EssayGrader,
    KNNEssayScorer,
    LSAVectorizer,
    SpanCoverage,
)
from sklearn_lsa.datasets import load_heart
from sklearn_lsa.metrics import qwk_scorer

POINTS = ["The heart pumps blood.", "The lungs add oxygen.", "Valves stop backflow."]
TURNS = [
    "It is a kind of pump.",
    "I mean the heart pumps the blood.",
    "I don't know.",
    "Blood gets oxygen in the lungs, and valves stop it flowing back.",
]

if __name__ == "__main__":
    heart = load_heart()
    figure, (left, middle, right) = plt.subplots(
        1, 3, figsize=(12.5, 3.2), layout="constrained"
    )
    grader = EssayGrader().fit(heart.essays, heart.scores)
    AgreementDisplay(heart.scores, grader.held_out_scores_).plot(left)
    left.set(title="Held-out essay scores", xlabel="Label")
    scorer = make_pipeline(LSAVectorizer(), KNNEssayScorer())
    DimensionCurveDisplay.from_estimator(
        scorer,
        heart.essays,
        heart.scores,
        dimensions=[1, 2, 5, 10, 20, 50, 100],
        scoring=qwk_scorer,
        score_name="QWK",
        ax=middle,
    )
    middle.set_title("Agreement by dimensions")
    CoverageDisplay.from_estimator(SpanCoverage(POINTS).fit(), TURNS, ax=right)
    right.set_title("A tutoring dialogue")
    figure.savefig(Path(__file__).parents[1] / "docs" / "overview.png", dpi=90)
