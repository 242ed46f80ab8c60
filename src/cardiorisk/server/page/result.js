// Laying out one patient's summary, which the server has put into words.
import { asEntered, element } from "./form.js";

export function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function fillList(id, items) {
  element(id).replaceChildren(...items.map((item) => (item instanceof Node ? item : make("li", item))));
}

function table(rows) {
  const made = make("table");
  for (const [heading, ...cells] of rows) {
    const row = made.insertRow();
    row.append(Object.assign(make("th", heading), { scope: "row" }));
    row.append(...cells.map((cell) => (cell instanceof Node ? cell : make("td", cell))));
  }
  return made;
}

const riskTable = (items) => table(items.map((each) => [each.label, each.risk]));

// No risk is on show beside a message, so none can be taken for that of the values in the form.
export function showMessage(message, { atAGlance = true } = {}) {
  element("answer").hidden = true;
  element("status").className = "";
  element("status").textContent = element("glance").textContent = message;
  element("glance").hidden = !atAGlance;
}

// The risk goes at once, but its space stays, so that the page does not jump at each key.
export function showWaiting() {
  element("answer").classList.add("waiting");
  element("glance").textContent = "Working it out…";
  if (!element("answer").hidden) element("status").textContent = "";
}

function reasonBar(share) {
  const cell = make("td", "", "bar");
  const bar = make("i", "", share > 0 ? "raises" : "lowers");
  bar.style.width = `${50 * Math.abs(share)}%`;
  cell.append(bar);
  return cell;
}

function showCourse(course) {
  element("course").hidden = !course;
  if (!course) return;
  const place = ([across, up]) => [300 * across, 100 * (1 - up)];
  const [x, y] = place(course.horizon);
  element("curve").setAttribute("points", course.points.map(place).join(" "));
  element("curve-horizon").setAttribute("transform", `translate(${x} ${y})`);
  element("curve-top").textContent = course.top;
  element("curve-end").textContent = course.end;
  element("times").replaceChildren(riskTable(course.listed));
}

function showNext(next) {
  element("next").hidden = !next;
  if (!next) return;
  element("next-title").textContent = next.title;
  element("next-test").replaceChildren(make("b", next.step), " ", next.reason);
  element("what-if").hidden = !next.what_if.length;
  fillList("results", next.what_if.map((each) => `${each.label}: ${each.outcomes}.`));
  fillList("next-notes", next.notes);
}

export function showSummary(summary) {
  for (const id of ["title", "risk", "interval", "frequency", "basis"]) element(id).textContent = summary[id];
  for (const id of ["bands", "warnings", "gaps", "notes"]) fillList(id, summary[id]);
  fillList("entered", asEntered());
  element("risk").dataset.risk = summary.probability ?? "";
  element("people").hidden = summary.in_hundred === null;
  [...element("people").children].forEach((person, at) => person.classList.toggle("sick", at < summary.in_hundred));
  showCourse(summary.over_time);
  element("beside").replaceChildren(...summary.beside.flatMap((each) => [make("h2", each.title), riskTable(each.rows)]));
  showNext(summary.next);
  element("why").hidden = !summary.reasons.length;
  element("compared-with").textContent = `Each multiplies the odds of ${summary.compared_with}.`;
  element("reasons").replaceChildren(table(summary.reasons.map((each) => [each.label, reasonBar(each.bar), each.odds_ratio])));
  element("status").className = "spoken";
  element("status").textContent = summary.headline;
  element("glance").textContent = summary.glance;
  element("answer").classList.remove("waiting");
  element("answer").hidden = element("glance").hidden = false;
}
