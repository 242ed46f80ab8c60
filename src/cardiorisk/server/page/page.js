// The server does all reading, arithmetic and wording, so the page cannot disagree with the command line.
const element = (id) => document.getElementById(id);
const form = element("patient");
const invitation = element("status").textContent;
const NO_SERVER = "The server does not answer. Is cardiorisk serve still running?";
let latest = 0;
let timer;

function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function fillTable(id, rows) {
  element(id).tBodies[0].replaceChildren(
    ...rows.map(([heading, ...cells]) => {
      const row = make("tr");
      row.append(Object.assign(make("th", heading), { scope: "row" }));
      row.append(...cells.map((cell) => (cell instanceof Node ? cell : make("td", cell))));
      return row;
    }),
  );
}

function patient() {
  const entries = [];
  for (const control of form.querySelectorAll("[name]:enabled")) {
    const value = control.value.trim();
    const unit = control.parentElement.querySelector("[data-unit]")?.value;
    if (value) entries.push([control.name, unit && /[\d.]$/.test(value) ? `${value} ${unit}` : value]);
  }
  return Object.fromEntries(entries);
}

// The query for the horizon and the local prevalence, or null if either cannot be read.
function settingQuery() {
  const query = new URLSearchParams();
  const share = element("prevalence").value.replace("%", "").replace(",", ".").trim();
  if (share && !(Number(share) > 0 && Number(share) < 100)) return markError(element("prevalence"), "Give a percentage above 0 and below 100.");
  if (share) query.set("prevalence", Number(share) / 100);
  // A comma is not read here, since 1,095 could be a thousand days or one year.
  const [time, longest] = [element("horizon")?.value.trim(), element("horizon")?.dataset.longest];
  if (time && !(Number(time) > 0 && Number(time) <= Number(longest))) return markError(element("horizon"), `Give a number above 0 and up to ${Number(longest)}, with no comma.`);
  if (time) query.set("horizon", Number(time));
  return query.size ? `?${query}` : "";
}

function markError(control, message) {
  control.setAttribute("aria-invalid", "true");
  element(`${control.id}-error`).textContent = message;
  return null;
}

function showMessage(message) {
  element("answer").hidden = element("glance").hidden = true;
  element("status").className = "";
  element("status").textContent = message;
}

function showErrors(errors) {
  for (const control of form.querySelectorAll("[name]")) {
    if (Object.hasOwn(errors.fields ?? {}, control.name)) markError(control, errors.fields[control.name]);
  }
  showMessage(errors.headline ?? errors.detail[0].msg);
}

function reasonBar(share) {
  const cell = make("td", "", "bar");
  const bar = make("i", "", share > 0 ? "raises" : "lowers");
  bar.style.width = `${50 * Math.abs(share)}%`;
  cell.append(bar);
  return cell;
}

const riskRows = (items) => items.map((each) => [each.label, each.risk]);

function showCourse(course) {
  element("course").hidden = !course;
  if (!course) return;
  const place = ([across, up]) => [300 * across, 100 * (1 - up)];
  const [x, y] = place(course.horizon);
  element("curve").setAttribute("points", course.points.map(place).join(" "));
  element("curve-horizon").setAttribute("transform", `translate(${x} ${y})`);
  element("curve-top").textContent = course.top;
  element("curve-end").textContent = course.end;
  fillTable("times", riskRows(course.listed));
}

function showSummary(summary) {
  element("title").textContent = summary.title;
  showCourse(summary.over_time);
  for (const id of ["risk", "interval", "frequency", "missing"]) element(id).textContent = summary[id];
  element("risk").dataset.risk = summary.probability;
  [...element("people").children].forEach((person, at) => person.classList.toggle("sick", at < summary.in_hundred));
  element("warnings").replaceChildren(...summary.warnings.map((text) => make("li", text)));
  fillTable("reasons", summary.reasons.map((each) => [each.label, reasonBar(each.bar), each.odds_ratio]));
  element("why").hidden = element("people").hidden = !summary.reasons.length;
  element("next").hidden = !summary.next_test;
  element("next-test").replaceChildren(make("b", summary.next_test), " ", summary.next_test_reason);
  fillTable("results", riskRows(summary.results));
  element("other-tests").textContent = summary.other_tests;
  fillTable("guidelines", riskRows(summary.guidelines));
  element("scores").hidden = !summary.guidelines.length;
  element("status").className = "spoken";
  element("status").textContent = summary.headline;
  element("glance").textContent = summary.glance;
  element("answer").hidden = element("glance").hidden = false;
}

async function update() {
  const turn = ++latest;
  for (const box of form.querySelectorAll("[data-not-done]")) {
    for (const control of box.closest("fieldset").querySelectorAll("[name], [data-unit]")) control.disabled = box.checked;
  }
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    element(`${control.id}-error`).textContent = "";
  }
  const [record, query] = [patient(), settingQuery()];
  if (query === null) return showMessage("No risk yet. Check your setting.");
  if (!Object.keys(record).length) return showMessage(invitation);
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`summary${query}`, { method: "POST", headers, body: JSON.stringify(record) });
    const reply = await response.json();
    if (turn === latest) response.ok ? showSummary(reply) : showErrors(reply);
  } catch {
    if (turn === latest) showMessage(NO_SERVER);
  }
}

function soon() {
  latest += 1; // an answer still on its way is for values that have changed
  clearTimeout(timer);
  timer = setTimeout(update, 120);
}

async function upload() {
  const [file, query, link, status] = [element("file").files[0], settingQuery(), element("download"), element("file-status")];
  link.hidden = true;
  URL.revokeObjectURL(link.href);
  status.textContent = !file ? "" : query === null ? "Check your setting." : "Scoring…";
  if (!file || query === null) return;
  try {
    const response = await fetch(`predict/file${query}`, { method: "POST", body: file });
    const reply = await (response.ok ? response.blob() : response.json());
    if (file !== element("file").files[0] || query !== settingQuery()) return;
    if (!response.ok) return void (status.textContent = reply.detail[0].msg);
    const [rows, failed] = ["X-Rows", "X-Rows-Not-Scored"].map((name) => Number(response.headers.get(name)));
    const findings = JSON.parse(response.headers.get("X-Findings"));
    const marked = failed ? " The others have their reason in the error column." : "";
    status.textContent = `Scored ${rows - failed} of ${rows} rows.${marked} ${findings.join(" ")}`;
    link.href = URL.createObjectURL(reply);
    link.hidden = false;
  } catch {
    status.textContent = NO_SERVER;
  }
}

form.addEventListener("input", soon);
form.addEventListener("reset", () => (soon(), setTimeout(upload)));
form.addEventListener("submit", (event) => event.preventDefault());
element("file").addEventListener("change", upload);
element("prevalence").addEventListener("change", upload);
element("horizon")?.addEventListener("change", upload);
element("print").addEventListener("click", () => window.print());
update();
