from pathlib import Path


def test_each_student_gets_a_file_with_the_whole_essay_and_the_comment(
    run, save, heart
):
    rows = [[f"Pupil {i}", heart.essays[i], heart.scores[i], ""] for i in range(40)]
    rows[0][3], rows[1][0], rows[2][0], rows[3][0] = "See <me>.", "../Jo", "Al", "al"
    rows[39][1:3] = heart.essays[39] * 3, ""
    save("a.csv", [["Name", "Essay", "Score", "Comment"], *rows])
    for _ in range(2):
        assert not run("score a.csv -o b.csv --feedback pages").code
    assert len(list(Path("pages").iterdir())) == 40
    page = Path("pages/Pupil 0 feedback.html").read_text()
    assert "See &lt;me&gt;." in page
    assert heart.essays[0][-30:] in page
    assert "Pupil 4" not in page
    assert "repeated" not in Path("pages/Pupil 39 feedback.html").read_text()
    Path("pages/Pupil 0 feedback.html").write_text("Edited")
    assert run("score a.csv -o b.csv --feedback pages").code
