// Shows the HTML that Python draws, and reports gestures in the picture's pixels.
//
// frame:  {html, error, playing, seen}, where `seen` is the id of the last event that Python took.
// events: all that Python has not yet taken. While the kernel is busy, the widget manager keeps
//         only a trait's newest value, so a click survives by being sent again, and stale
//         pointer positions never queue.

const REACH = { mouse: 14, pen: 18, touch: 26 }; // how far from a handle a press still takes it
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ONLY_LATEST = new Set(["drag", "sweep", "resize", "tick"]);
const FRAME_MS = 30;

// Patch in place: the focus, a text selection and a finger's target all outlive a redraw.
function patch(node, wanted) {
  const olds = [...node.childNodes];
  const news = [...wanted.childNodes];
  news.forEach((fresh, i) => {
    const old = olds[i];
    if (!old) node.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (old.nodeType === Node.TEXT_NODE) old.data = fresh.data;
    else {
      for (const name of old.getAttributeNames()) {
        if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of fresh.attributes) {
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      patch(old, fresh);
    }
  });
  olds.slice(news.length).forEach((old) => old.remove());
}

function render({ model, el }) {
  el.classList.add("linlab-view");
  el.innerHTML = '<div class="stage"></div><div class="error" role="alert"></div>';
  const [stage, error] = el.children;
  const template = document.createElement("template");
  let grip = null;
  let timer;

  function send(event) {
    const { seen } = model.get("frame");
    const waiting = model.get("events").filter(({ id }) => id > seen);
    const last = waiting.at(-1);
    if (ONLY_LATEST.has(event.type) && last?.type === event.type && last.target === event.target) {
      waiting.pop();
    }
    model.set("events", [...waiting, { ...event, id: (last?.id ?? seen) + 1 }]);
    model.save_changes();
  }

  function show() {
    const frame = model.get("frame");
    template.innerHTML = frame.html;
    patch(stage, template.content);
    error.textContent = frame.error;
    clearTimeout(timer);
    if (frame.playing) timer = setTimeout(() => send({ type: "tick" }), FRAME_MS);
  }

  function pixel({ clientX, clientY }) {
    const toPicture = stage.querySelector("svg").getScreenCTM().inverse();
    return new DOMPoint(clientX, clientY).matrixTransform(toPicture);
  }

  function nearestHandle(at, reach) {
    let best = null;
    for (const node of stage.querySelectorAll(".handle")) {
      const dx = node.firstChild.cx.baseVal.value - at.x;
      const dy = node.firstChild.cy.baseVal.value - at.y;
      if (Math.hypot(dx, dy) <= reach) [best, reach] = [{ node, dx, dy }, Math.hypot(dx, dy)];
    }
    return best;
  }

  stage.addEventListener("pointerdown", (event) => {
    if (grip || event.button !== 0 || !event.target.closest("svg")) return;
    const at = pixel(event);
    const handle = nearestHandle(at, REACH[event.pointerType] ?? REACH.mouse);
    const node = handle?.node ?? event.target.closest(".pad");
    if (!node) return;
    const { target } = node.dataset;
    grip = { type: handle ? "drag" : "sweep", dx: 0, dy: 0, ...handle, target, pointer: event.pointerId };
    if (handle) node.focus({ preventScroll: true });
    else send({ type: "press", target, x: at.x, y: at.y });
    stage.setPointerCapture(event.pointerId);
    stage.classList.add("held");
    event.preventDefault();
  });

  stage.addEventListener("pointermove", (event) => {
    if (grip?.pointer !== event.pointerId) return;
    const at = pixel(event);
    send({ type: grip.type, target: grip.target, x: at.x + grip.dx, y: at.y + grip.dy });
  });

  stage.addEventListener("lostpointercapture", (event) => {
    if (grip?.pointer !== event.pointerId) return;
    grip = null;
    stage.classList.remove("held");
  });

  // Without this, JupyterLab takes the arrow keys to move between cells.
  stage.dataset.lmSuppressShortcuts = "true";
  stage.addEventListener("keydown", (event) => {
    const handle = event.target.closest(".handle");
    if (!handle || !(event.key in ARROWS)) return;
    const [x, y] = ARROWS[event.key].map((unit) => unit * (event.shiftKey ? 20 : 4));
    send({ type: "nudge", target: handle.dataset.target, x, y });
    event.preventDefault();
    event.stopPropagation();
  });

  let width;
  const sizes = new ResizeObserver(() => {
    if (!el.clientWidth || el.clientWidth === width) return; // a hidden tab has no width
    width = el.clientWidth;
    send({ type: "resize", width });
  });
  sizes.observe(el);

  model.on("change:frame", show);
  show();
  return () => {
    model.off("change:frame", show);
    sizes.disconnect();
    clearTimeout(timer);
  };
}

export default { render };
