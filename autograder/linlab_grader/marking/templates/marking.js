// Shows one answer at a time. Only HTML that linlab has cleaned is ever set as HTML.
const $ = (id) => document.getElementById(id);
const page = JSON.parse($("data").textContent);
const marks = new Marks(page);
const shortly = (value) => String(Math.round(value * 100) / 100);
const signed = (points) => (points < 0 ? "−" : points > 0 ? "+" : "") + shortly(Math.abs(points));
let question, position;
let edited = null; // the id of the comment in the editor
let awaitsNumber = false; // E has been pressed

const answer = () => question.answers[position];
const mark = () => marks.mark(question, answer().key);
const isUnmarked = (of, { key }) =>
  marks.score(of, marks.mark(of, key)) === null || marks.rivals(of, key).length > 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// As people type them: 1,5 and −1 too. NaN if it is no number.
function numberIn(field) {
  const text = field.value.trim().replace(",", ".").replace(/^[−–]/, "-");
  return /^[+-]?(\d{1,6}\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}

function complain(field, message) {
  field.setCustomValidity(message);
  field.reportValidity();
}

function warn(text) {
  const unkept = "This browser is not keeping your marks: save them before you close the tab.";
  $("warning").textContent = text || (marks.isKept ? "" : unkept);
  $("warning").hidden = !$("warning").textContent;
}

function go(to, at) {
  if (to !== question) {
    $("title").innerHTML = to.title;
    $("statement").innerHTML = to.statement;
    $("guide").innerHTML = to.guide;
  }
  [question, position] = [to, Math.min(Math.max(at, 0), to.answers.length - 1)];
  $("position").textContent = `Answer ${position + 1} of ${question.answers.length}`;
  $("answer").innerHTML = answer().html;
  $("answer").scrollTop = 0;
  showSuggestion();
  showFigures();
  leaveFields();
  if ($("paper").getBoundingClientRect().top < 0) $("paper").scrollIntoView();
}

function showSuggestion() {
  const { suggested, verdict } = answer();
  $("checked").hidden = $("accept").hidden = !verdict;
  $("verdict").innerHTML = verdict ?? "";
  $("suggested").textContent = verdict ? `${shortly(suggested)} / ${shortly(question.merged.points)}` : "";
}

function showFigures() {
  const opened = new Set([...$("figures").querySelectorAll("[open] code")].map((c) => c.textContent));
  $("figures").innerHTML = answer().given;
  for (const [id, value, missed] of answer().figures) {
    const flag = missed ? [" ", element("span", { className: "pill none" }, "they missed it")] : [];
    const summary = element("summary", {}, element("code", {}, id), ...flag, element("b", {}, value));
    const statement = element("div", { className: "prose", innerHTML: page.statements[id] });
    $("figures").append(element("details", { open: opened.has(id) }, summary, statement));
  }
  $("truth").hidden = !$("figures").textContent;
}

function leaveFields() {
  $("editor").hidden = true;
  $("paper").focus({ preventScroll: true });
  show();
}

function show() {
  const focused = document.activeElement.id;
  const { points } = question.merged;
  const score = marks.score(question, mark());
  const tone = score === null ? "waiting" : score >= points ? "full" : score > 0 ? "part" : "none";
  $("outcome").className = `pill ${tone}`;
  $("outcome").textContent = score === null ? "not marked" : `${shortly(score)} / ${shortly(points)}`;
  if (focused !== "score") {
    $("score").value = score === null ? "" : shortly(score);
    $("score").setCustomValidity("");
  }
  if (focused !== "note") $("note").value = mark().note;
  const rivals = marks.rivals(question, answer().key);
  const gave = rivals.map((rival) => `${rival.by} gave ${marks.score(question, rival) ?? "no mark"}`);
  $("differs").hidden = !rivals.length;
  $("differs").textContent = `In conflict: ${gave.join(", ")}. Mark this answer again to settle it.`;
  $("comments").replaceChildren(...marks.comments(question).map(commentRow));
  $("questions").replaceChildren(...page.questions.map(questionButton));
  $("previous").disabled = position === 0;
  $("next").disabled = position === question.answers.length - 1;
  $("undo").disabled = !marks.canUndo;
  const left = page.questions.flatMap((q) => q.answers.filter((a) => isUnmarked(q, a))).length;
  const state = marks.unsaved ? "; changed since the last saved file" : "";
  $("saved").textContent = `${left ? `${left} to mark` : "All marked"}${state}`;
  warn();
  if (focused) $(focused)?.focus({ preventScroll: true });
}

function holders(id) {
  return question.answers.filter(({ key }) => marks.mark(question, key).comments.includes(id)).length;
}

function commentRow({ id, text, points }, index) {
  const checked = mark().comments.includes(id);
  const box = element("input", { id: `give-${id}`, type: "checkbox", checked, onchange: () => toggle(id) });
  const key = index < 10 ? element("kbd", {}, String((index + 1) % 10)) : "";
  const label = element("label", {}, box, key, element("b", {}, signed(points)), element("span", {}, text));
  const edit = element("button", { ariaLabel: `Edit: ${text}`, onclick: () => openEditor(id) }, "Edit");
  return element("li", {}, label, element("small", { title: "Answers that have it" }, `× ${holders(id)}`), edit);
}

function questionButton(each, index) {
  const done = each.answers.filter((one) => !isUnmarked(each, one)).length;
  const properties = { id: `question-${index}`, ariaCurrent: each === question, onclick: () => start(each) };
  return element("button", properties, element("code", {}, each.id), ` ${done} / ${each.answers.length}`);
}

function start(to) {
  go(to, to.answers.findIndex((one) => isUnmarked(to, one)));
}

// The next unmarked answer to this question, going round, and then to the other questions.
function nextUnmarked() {
  const count = question.answers.length;
  for (let step = 1; step < count; step++) {
    const at = (position + step) % count;
    if (isUnmarked(question, question.answers[at])) return go(question, at);
  }
  const other = page.questions.find((q) => q !== question && q.answers.some((a) => isUnmarked(q, a)));
  if (other) start(other);
  else leaveFields();
}

function change(changes, kind) {
  marks.change(question, changes, [question, position], kind && `${kind} ${question.id} ${position}`);
  show();
}

const changeMark = (fields, kind) => change([["marks", answer().key, fields]], kind);

// An answer whose first comment takes points off starts from full marks.
function withComment(id, points) {
  const isFirst = mark().start === null && marks.given(question, mark()).every((c) => !c.points);
  const start = isFirst && points < 0 ? question.merged.points : mark().start;
  return { start, comments: [...mark().comments, id] };
}

function toggle(id) {
  const { comments } = mark();
  if (comments.includes(id)) changeMark({ comments: comments.filter((each) => each !== id) });
  else changeMark(withComment(id, marks.get(question, "comments", id).points));
}

// The comments stay, and the mark still follows their points.
function setScore(score, kind) {
  const earned = marks.given(question, mark()).reduce((sum, comment) => sum + comment.points, 0);
  changeMark({ start: score === null ? null : rounded(score - earned) }, kind);
}

function openEditor(id) {
  edited = id;
  const comment = id ? marks.get(question, "comments", id) : { text: "", points: "" };
  $("comment-text").value = comment.text;
  $("comment-points").value = comment.points;
  $("comment-points").setCustomValidity("");
  $("delete").hidden = !id;
  $("reach").textContent = id ? `Given to ${holders(id)} on this page.` : "";
  $("editor").hidden = false;
  $("comment-text").focus();
  $("comment-text").select();
}

$("editor").onsubmit = (event) => {
  event.preventDefault();
  const points = $("comment-points").value.trim() ? numberIn($("comment-points")) : 0;
  const most = question.merged.points;
  if (!(Math.abs(points) <= most)) return complain($("comment-points"), `Give a number from −${most} to ${most}.`);
  const id = edited ?? `c${Date.now().toString(36)}${randomId()}`;
  const changes = [["comments", id, { text: $("comment-text").value.trim(), points, deleted: false }]];
  if (!edited) changes.push(["marks", answer().key, withComment(id, points)]);
  change(changes);
  leaveFields();
};
$("comment-points").oninput = () => $("comment-points").setCustomValidity("");
$("delete").onclick = () => {
  change([["comments", edited, { deleted: true }]]);
  leaveFields();
};

// A score is kept as it is typed. While it is no valid score, the mark is what it was before.
let startBeforeTyping = null;
$("score").onfocus = () => {
  startBeforeTyping = mark().start;
  $("score").select();
};
$("score").oninput = () => {
  const score = $("score").value.trim() ? numberIn($("score")) : null;
  const most = question.merged.points;
  const isValid = score === null || (score >= 0 && score <= most);
  $("score").setCustomValidity(isValid ? "" : `Give a score from 0 to ${most}.`);
  if (isValid) setScore(score, "score");
  else changeMark({ start: startBeforeTyping }, "score");
};
$("note").oninput = () => changeMark({ note: $("note").value }, "note");

function save() {
  const href = URL.createObjectURL(new Blob([marks.save()], { type: "application/json" }));
  element("a", { href, download: `marks-${page.assignment}-${page.marker}.json` }).click();
  show();
}

$("chosen").onchange = async () => {
  const [file] = $("chosen").files;
  try {
    const contradicted = marks.open(await file.text());
    start(question);
    warn(contradicted && `${file.name} differs from this browser on ${contradicted} of its marks or comments. There, this browser's are kept.`);
  } catch (error) {
    warn(`${file.name} was not opened: ${error instanceof SyntaxError ? "it is damaged" : error.message}.`);
  }
  $("chosen").value = "";
};

const buttons = {
  add: () => openEditor(null),
  accept: () => answer().verdict && setScore(answer().suggested),
  full: () => setScore(question.merged.points),
  clear: () => changeMark(UNMARKED),
  undo: () => marks.canUndo && go(...marks.undo()),
  previous: () => go(question, position - 1),
  next: () => go(question, position + 1),
  unmarked: nextUnmarked,
  cancel: leaveFields,
  open: () => $("chosen").click(),
  save,
};
for (const [id, action] of Object.entries(buttons)) {
  $(id).onclick = (event) => {
    if (event.detail) $("paper").focus({ preventScroll: true }); // or Enter would press it again
    action();
  };
}

const keys = {
  a: buttons.accept,
  c: buttons.add,
  f: buttons.full,
  x: buttons.clear,
  z: buttons.undo,
  arrowleft: buttons.previous,
  arrowright: buttons.next,
  enter: nextUnmarked,
  e: () => (awaitsNumber = true),
  n: () => $("note").focus(),
  s: () => $("score").focus(),
  q: () => start(page.questions[(page.questions.indexOf(question) + 1) % page.questions.length]),
};

function onKeyInField(event) {
  const { target, key } = event;
  if (key === "Escape") leaveFields();
  else if (key === "Enter" && !target.form && !event.shiftKey) {
    event.preventDefault();
    if (target.reportValidity()) leaveFields();
  }
}

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && key === "s") {
    event.preventDefault();
    return save();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || key === "shift") return;
  if (event.target.matches("textarea, input:not([type=checkbox]), form *")) return onKeyInField(event);
  if (key === "enter" && event.target.matches("button, summary, a")) return;
  const edits = awaitsNumber;
  awaitsNumber = false;
  // By its place on the keyboard too, since some layouts need Shift for a digit.
  const digit = (/^Digit(\d)$/.exec(event.code) ?? /^(\d)$/.exec(key))?.[1];
  const comment = digit && marks.comments(question)[(Number(digit) + 9) % 10];
  const action = comment ? () => (edits ? openEditor : toggle)(comment.id) : keys[key];
  if (action) {
    event.preventDefault();
    action();
  }
};

addEventListener("storage", () => {
  marks.reload();
  show();
});
addEventListener("beforeunload", (event) => !marks.isKept && marks.unsaved && event.preventDefault());
start(page.questions.find((q) => q.answers.some((a) => isUnmarked(q, a))) ?? page.questions[0]);
