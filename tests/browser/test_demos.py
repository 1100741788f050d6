"""Every demo, in real JupyterLab. One server and one kernel serve all these tests."""

import ast
import shutil

import pytest

import linlab.demos
from tests.browser.lab import Lab, serve
from tests.browser.scenes import ShownDemo, centre, write_notebook

pytestmark = pytest.mark.xdist_group("demos")

BROKEN = """
from linlab.scene import Demo, DemoView, Panel, Readout, Scene, button
class Broken(Demo):
    divisor = 1
    @button("Break")
    def zero(self): self.divisor = 0
    def draw(self):
        return Scene([[Panel((0, 1), (0, 1))]], [Readout("<i>", f"<img src=x> {1 / self.divisor}")])
DemoView(Broken)
"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demos")
    cells = {name: f"linlab.demos.{name}()" for name in linlab.demos.__all__}
    write_notebook(folder / "demos.ipynb", {"setup": "import linlab", **cells, "broken": BROKEN})
    with serve(folder) as server, Lab(browser, server) as lab:
        lab.open("demos.ipynb")
        lab.run_all()
        assert lab.errors() == []
        yield lab


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def show(lab, expect):
    """Scroll to a demo. Afterwards, Reset must bring its first read-outs back."""
    shown = []

    def find(name):
        demo = ShownDemo(lab, name)
        shown.append((demo, demo.readouts.text_content()))
        return demo

    yield find
    for demo, start in shown:
        expect(demo.root.locator(".error")).to_be_empty()
        demo.press("Reset")
        expect(demo.readouts).to_have_text(start)


@pytest.mark.parametrize("name", linlab.demos.__all__)
def test_a_gesture_changes_a_readout(show, expect, name):
    demo = show(name)
    start = demo.readouts.text_content()
    sliders, counts = demo.root.locator(".noUi-handle"), demo.root.locator("input[type=number]")
    if demo.handles.count():
        demo.drag(demo.handles.first, 30, -30)
    elif sliders.count():
        # There, the first slider is the strength of a fault, and none is chosen yet.
        demo.drag(sliders.last if name == "broken_assumption" else sliders.first, 25, 0)
    elif counts.count():
        counts.first.fill("90")
        counts.first.press("Enter")
    else:
        demo.root.locator("input[type=checkbox], .widget-toggle-button").nth(1).click()
    expect(demo.readouts).not_to_have_text(start)


def test_a_handle_ends_under_the_pointer(show, expect):
    demo = show("loss_contours")
    x, y = centre(demo.handles.first)
    demo.drag(demo.handles.first, -60, -45)
    wait_until_at(demo, demo.handles.first, x - 60, y - 45)


def wait_until_at(demo, handle, x, y):
    demo.page.wait_for_function(
        """([node, x, y]) => {
            const box = node.getBoundingClientRect();
            return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 1.5;
        }""",
        arg=[handle.element_handle(), x, y],
        timeout=30_000,
    )


def test_a_finger_drags_without_scrolling_the_page(show):
    demo = show("residual_squares")
    handle, box = demo.handles.last, demo.picture.bounding_box()
    x, y = centre(handle)
    demo.swipe(handle, 0, -80)
    wait_until_at(demo, handle, x, y - 80)
    assert demo.picture.bounding_box() == box


def test_no_key_press_is_lost_and_the_focus_stays(show, expect):
    demo = show("residual_squares")
    demo.root.get_by_role("button", name="Reset").focus()
    demo.page.keyboard.press("Tab")
    handle = demo.handles.first
    expect(handle).to_be_focused()
    x, y = centre(handle)
    for key in ["ArrowUp"] * 12 + ["Shift+ArrowDown"]:
        demo.page.keyboard.press(key)
    wait_until_at(demo, handle, x, y - 12 * 4 + 20)
    expect(handle).to_be_focused()


def test_an_animation_runs_to_its_end(show, expect):
    demo = show("residual_squares")
    demo.press("Glide to the best line")
    expect(demo.readout("RSS")).to_have_text("402.1")
    expect(demo.readout("Sum of residuals")).to_have_text("0.0")


def test_clicks_made_while_the_kernel_is_busy_all_count(lab, show, expect):
    demo = show("draw_cloud")
    demo.press("Clear")
    expect(demo.readout("Points")).to_have_text("0")
    box = demo.root.locator(".pad").bounding_box()
    lab.page.evaluate(
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({code: 'import time; time.sleep(0.5)'})"
    )
    for x in (2, 4, 6, 8):
        share = (x + 0.4) / 10.8
        lab.page.mouse.click(
            box["x"] + share * box["width"], box["y"] + (1 - share) * box["height"]
        )
    expect(demo.readout("Points")).to_have_text("4")
    demo.root.locator("pre").click()
    selected = lab.page.evaluate("getSelection().toString()")
    assert ast.literal_eval(selected) == [(2, 2), (4, 4), (6, 6), (8, 8)]


def test_a_failure_is_shown_and_text_stays_text(lab, expect):
    demo = ShownDemo(lab, "broken")
    expect(demo.readouts).to_contain_text("<i> <img src=x> 1.0")
    demo.press("Break")
    expect(demo.root.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    demo.press("Reset")
    expect(demo.root.locator(".error")).to_be_empty()


def test_the_picture_follows_the_theme(lab):
    label = ShownDemo(lab, "residual_squares").picture.locator("text").first

    def brightness():
        return label.evaluate("node => +getComputedStyle(node).fill.match(/\\d+/)[0]")

    assert brightness() < 80
    lab.theme("Dark")
    assert brightness() > 180


# What a reader would see as a fault: text on text, or anything past the picture's edge.
LAYOUT_FAULTS = """root => {
    const faults = [], svg = root.querySelector('.stage > svg'), edge = svg.getBoundingClientRect();
    if (root.scrollWidth > root.clientWidth) faults.push('the demo overflows');
    const texts = [...svg.querySelectorAll('text')]
        .map(t => [t.textContent, t.getBoundingClientRect()]);
    texts.forEach(([words, a], i) => {
        if (a.left < edge.left - 1 || a.right > edge.right + 1) faults.push(`cut: ${words}`);
        for (const [other, b] of texts.slice(0, i)) {
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 1 && down > 3) faults.push(`overlap: ${words} / ${other}`);
        }
    });
    return faults;
}"""


@pytest.mark.parametrize("width", [480, 1200])
def test_no_label_overlaps_or_is_cut(lab, width):
    lab.page.set_viewport_size({"width": width, "height": 1000})
    faults = {n: ShownDemo(lab, n).root.evaluate(LAYOUT_FAULTS) for n in linlab.demos.__all__}
    assert {name: found for name, found in faults.items() if found} == {}


def test_still_pictures_show_only_without_a_kernel(lab, expect):
    stills = lab.page.locator(".linlab-still img:visible")
    expect(stills).to_have_count(0)
    lab.save()
    shutil.copy(lab.server.folder / "demos.ipynb", lab.server.folder / "saved.ipynb")
    lab.command("docmanager:open", path="saved.ipynb", kernelPreference={"shouldStart": False})
    expect(stills).to_have_count(len(linlab.demos.__all__) + 1)
    assert (
        stills.first.evaluate("async image => { await image.decode(); return image.width }") > 400
    )
    lab.command("application:close")
