"""Find and work the parts of a demo in a JupyterLab page."""

import nbformat


def write_notebook(path, sources):
    """A notebook with a code cell for each id and source."""
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in sources.items()]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class ShownDemo:
    """The demo under one cell, scrolled into view."""

    def __init__(self, lab, cell):
        self.page = lab.page
        self.root = lab.cell(cell).locator(".linlab-demo")
        self.picture = self.root.locator(".stage > svg")
        self.handles = self.root.locator(".handle")
        self.readouts = self.root.locator(".readouts")
        self.wait_for_layout()
        self.root.evaluate("node => node.scrollIntoView({block: 'center', behavior: 'instant'})")

    def wait_for_layout(self):
        """Wait until the kernel has drawn the picture for the room it has."""
        self.page.wait_for_function(
            """view => +view.querySelector('svg')?.getAttribute('width')
                === Math.min(Math.max(view.clientWidth, 280), 900)""",
            arg=self.root.locator(".linlab-view").element_handle(),
        )

    def readout(self, label):
        return self.root.locator(f'.readout[data-label="{label}"] b')

    def press(self, label):
        self.root.get_by_role("button", name=label, exact=True).click()

    def drag(self, locator, dx, dy):
        x, y = centre(locator)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=3)
        self.page.mouse.up()

    def swipe(self, locator, dx, dy):
        """Drag with a finger."""
        x, y = centre(locator)
        session = self.page.context.new_cdp_session(self.page)
        steps = [("touchStart", 0), *(("touchMove", i / 4) for i in range(1, 5))]
        for kind, share in steps:
            point = {"x": x + share * dx, "y": y + share * dy}
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        session.detach()
