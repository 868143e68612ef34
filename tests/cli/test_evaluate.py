from pathlib import Path

from sklearn_lsa.metrics import quadratic_weighted_kappa


def test_one_page_for_all_prompts_with_raters_and_subgroups(run, save, heart):
    first = heart.scores[:15].tolist()
    second = [min(score + i % 2, 6) for i, score in enumerate(first)]
    rows = [
        ["Question", "Essay", "A", "B", "Language"],
        ["New", "Not yet.", "", "", ""],
    ]
    for prompt in ["<b>Heart</b>", "Blood"]:
        for i, marks in enumerate(zip(first, second, strict=True)):
            rows.append([prompt, heart.essays[i], *marks, ["Welsh", "welsh "][i % 2]])
    save("a.csv", rows)
    result = run("evaluate a.csv -o b.html --raters A B --subgroup language")

    kappa = quadratic_weighted_kappa(first, second)
    assert f"The raters agree with each other at {kappa:.2f}" in result.out
    assert "on 30 essays, leaving out 1 row" in result.out
    page = Path("b.html").read_text("utf-8")
    assert "&lt;b&gt;Heart" in page
    assert "Blood" in page
    assert "Welsh" in page
    assert "welsh" not in page


def test_raters_on_another_scale_are_refused(refuse, save, heart):
    rows = [[heart.essays[i], 50 + i % 5, 1 + i % 3, 2] for i in range(20)]
    save("a.csv", [["Essay", "Score", "A", "B"], *rows])
    assert "--score and --raters" in refuse("evaluate a.csv -o b.html --raters A B")


def test_bad_commands(refuse, save, class_rows):
    save("a.csv", class_rows)
    assert "must end in .html" in refuse("evaluate a.csv -o b.csv")
    assert "no column 'Sex'" in refuse("evaluate a.csv -o b.html --subgroup Sex")
