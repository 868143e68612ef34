import pandas as pd
from click.testing import CliRunner

from sklearn_lsa.cli.app import app


def test_a_point_that_nobody_comes_near_goes_to_the_teacher_alone(heart, tmp_path):
    essays, rubric, out, pages = (
        tmp_path / name for name in ("in.csv", "rubric.txt", "out.csv", "pages.html")
    )
    pd.DataFrame({"essay": heart.essays[:12]}).to_csv(essays, index=False)
    rubric.write_text("The heart pumps blood.\nUses correct spelling and grammar.\n")
    arguments = ["check", essays, "--rubric", rubric, "-o", out, "--feedback", pages]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.output.count("No answer comes near this point") == 1
    assert out.read_text(encoding="utf-8").count("not checked") == 12
    page = pages.read_text(encoding="utf-8")
    assert "The heart pumps blood." in page
    assert "correct spelling" not in page
