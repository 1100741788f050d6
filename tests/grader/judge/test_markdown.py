"""A student's Markdown, as the renderer behind formgrader shows it."""

from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from linlab_grader.judge.markdown import disarm

PIECES = [
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--", "<", "script>"),
    *(
        "$",
        "$$",
        "`",
        "```",
        "```mermaid\n",
        "\n",
        "\n\n",
        "\\",
        "# ",
        "    ",
        "&lt;",
        "\\begin{a}",
        "\\end{a}",
    ),
    *("[a](", "![a](", "![", "](x)", "javascript:alert(1)", "java&#115;cript:alert(1)", ")", '"'),
    *(' onerror="alert(1)', "data:text/html,x", "attachment:a.png", "[a]: ", "[a]", "![a]"),
]


def scripts_in(html):
    return [
        tag
        for tag in BeautifulSoup(html, "html.parser").find_all(True)
        if tag.name == "script"
        or any(name.startswith("on") for name in tag.attrs)
        or str(tag.get("href")).startswith(("javascript:", "data:"))
    ]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("$<script>alert(1)</script>$")
@example("`` ` <img src=x onerror=alert(1)> ` x")
@example('![a" onerror="alert(1)](x)')
@example('![a](x"onerror="alert(1))')
@example("![a](attachment:a.png)")
def test_no_markdown_makes_script(text):
    assert scripts_in(markdown2html(disarm(text))) == []
    assert disarm(disarm(text)) == disarm(text)


def test_a_tag_is_shown_and_mathematics_keeps_its_meaning():
    assert scripts_in(markdown2html("<script>alert(1)</script>"))
    shown = BeautifulSoup(markdown2html(disarm("**If** $a<b$, <b>x</b> < 1")), "html.parser")
    assert shown.text.strip() == "If $a< b$, <b>x</b> < 1"
