"""Marking in nbgrader's own formgrader, of a submission that tries to run script there."""

from datetime import datetime
from urllib.parse import quote

from tests.browser.lab import Lab, serve
from tests.grader import term
from tests.grader.lms.sites import Moodle, Participant
from tests.grader.term import ESSAY, NAME

PAYLOAD = "<img src=x onerror=alert(1)>"
HOSTILE_NAME = f'Eve";alert(2);" {PAYLOAD}'
HOSTILE_ESSAY = f"{ESSAY}\n\n<script>alert(3)</script>\n\n{PAYLOAD} `{PAYLOAD}` ${PAYLOAD}$"
HOSTILE_CODE = f"""RIGHT
from IPython.display import HTML, SVG, Javascript, Markdown, display
print({PAYLOAD!r})
display(HTML({PAYLOAD!r}), Markdown({PAYLOAD!r}), Javascript("alert(4)"))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg" onload="alert(5)"></svg>'))
raise ValueError({PAYLOAD!r})"""


def saved(response):
    return response.request.method == "PUT" and response.ok


def test_a_mark_given_in_formgrader_reaches_every_output(browser, tmp_path):
    root = tmp_path / "course"
    assignment = term.build_course(root)
    moodle = Moodle({7: Participant(HOSTILE_NAME, datetime(2027, 1, 5, 9))}, maximum=32)
    work = term.worksheet(assignment, PAYLOAD, why=HOSTILE_ESSAY, mean_y=HOSTILE_CODE)
    download = term.moodle_zip(tmp_path / "download.zip", moodle, {7: {"line.ipynb": work}})
    roster = moodle.download_worksheet(tmp_path / "worksheet.csv")
    term.linlab(root, "grade", NAME, download, "--roster", roster)
    [row] = term.grades(root)
    assert (row["status"], row["score"], row["why"]) == ("needs_marking", "15", "")

    alerts = []
    with serve(root) as server, Lab(browser, server) as lab:
        page = lab.page
        page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
        # Formgrader asks the internet for MathJax.
        page.route(lambda url: not url.startswith((server.url, "file:")), lambda r: r.abort())
        formgrader = f"{server.url}formgrader"
        page.goto(f"{formgrader}/manage_students?token={server.token}")
        page.get_by_role("link", name="Eve").wait_for()
        page.goto(f"{formgrader}/manage_students/{quote(row['student'])}")
        page.get_by_role("link", name=NAME, exact=True).wait_for()
        page.goto(f"{formgrader}/gradebook/{NAME}/{NAME}")
        page.get_by_role("link", name="Submission #1").click()

        page.locator("#why.needs_manual_grade").wait_for()
        shown = page.locator("body").inner_text()
        assert ESSAY in shown and "<script>alert(3)</script>" in shown
        for field, text in {"#why": "0.5", "#why-comment": "Say why.", "#slope_check": "0"}.items():
            with page.expect_response(saved):
                page.fill(field, text)
                page.locator(field).blur()

        term.linlab(root, "grade", NAME, download, "--roster", roster)
        page.goto((root / "results" / NAME / "report.html").as_uri())
        assert page.locator("tbody .score").inner_text() == "14.5"
        page.locator("tbody a").click()
        assert page.locator(".total").inner_text() == "14.5 / 16"
        assert "Say why." in page.locator("#why").inner_text()
        assert PAYLOAD in page.locator("#mean_y").inner_text()
    assert alerts == []

    [row] = term.grades(root)
    assert (row["status"], row["score"], row["why"], row["slope"]) == ("graded", "14.5", "0.5", "0")
    term.upload(root, moodle)
    assert moodle.participants[7].grade == 29
    assert "Say why." in moodle.participants[7].feedback["feedback.html"]
