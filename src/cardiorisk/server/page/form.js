// Reading, marking and clearing the form.
export const element = (id) => document.getElementById(id);
const all = (selector) => [...element("patient").querySelectorAll(selector)];
const unitOf = (control) => control.parentElement.querySelector("[data-unit]")?.value;
const hasNoUnit = (text) => /[\d.]$/.test(text);
// What was typed for the models that are not on show, so that changing the question loses nothing.
const kept = { patient: new Map(), clinic: new Map() };

export function patient() {
  const entries = all("[name]").map((control) => {
    const [text, unit] = [control.value.trim(), unitOf(control)];
    return [control.name, unit && hasNoUnit(text) ? `${text} ${unit}` : text];
  });
  return Object.fromEntries(entries.filter(([, text]) => text));
}

export const hasPatient = () => all("[name]").some((control) => control.value.trim() && !control.closest("#setting"));

// Each value in the words and the unit that the user saw, for the printout.
export function asEntered() {
  const values = all(".row > select, .row input").filter((control) => control.value.trim()).map((control) => {
    const text = control.selectedOptions?.[0].text ?? control.value.trim();
    const unit = unitOf(control) ?? element(`${control.id}-unit`)?.textContent ?? "";
    return `${control.labels[0].textContent}: ${text} ${hasNoUnit(text) ? unit : ""}`.trim();
  });
  return [...values, ...all("[data-unavailable]:checked").map((box) => box.getAttribute("aria-label"))];
}

export function markError(control, message) {
  control.setAttribute("aria-invalid", "true");
  element(`${control.id}-error`).textContent = message;
}

export function markErrors(byName) {
  for (const control of all("[name]")) if (Object.hasOwn(byName, control.name)) markError(control, byName[control.name]);
}

export function clearErrors() {
  for (const control of all("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    element(`${control.id}-error`).textContent = "";
  }
}

export class SettingError extends Error {
  constructor(control, message) {
    super(`${control.labels[0].textContent}: ${message}`);
    markError(control, message);
  }
}

function prevalence() {
  const control = element("prevalence");
  const text = control?.value.replace(",", ".").trim();
  if (!text) return null;
  const percent = Number(text.replace(/%$/, ""));
  if (!(percent > 0 && percent < 100)) throw new SettingError(control, "Give a percentage above 0 and below 100.");
  if (percent < 1 && !text.endsWith("%")) {
    const asFraction = Number((100 * percent).toPrecision(6));
    throw new SettingError(control, `Do you mean ${asFraction}%? Then type ${asFraction}. If you mean ${percent}%, type the % sign too.`);
  }
  return Number((percent / 100).toPrecision(12));
}

function horizon() {
  const control = element("horizon");
  if (!control?.value.trim()) return null;
  // A comma is not read here, since 1,095 could be a thousand days or one year.
  const [time, longest] = [Number(control.value), Number(control.dataset.longest)];
  if (!(time > 0 && time <= longest)) throw new SettingError(control, `Give a number above 0 and up to ${longest}, with no comma.`);
  return time;
}

export const chosenModel = () => element("about").dataset.model;

// The model and the setting, with the patient's unavailable tests if asked. It throws a SettingError.
export function query({ ofPatient }) {
  const unavailable = ofPatient && all("[data-unavailable]:checked").map((box) => box.dataset.unavailable).join();
  const parameters = { model: chosenModel(), prevalence: prevalence(), horizon: horizon(), unavailable };
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
}

// Each control, with where it is kept and its key there. A prevalence belongs to one model's outcome.
function controls() {
  return all("input:enabled, select").map((control) => {
    const { unit, unavailable } = control.dataset;
    const key = unit ? `unit ${unit}` : unavailable ? `test ${unavailable}` : control.name || `${control.id} ${chosenModel()}`;
    const store = unit || control.closest("#setting") ? kept.clinic : kept.patient;
    return { control, store, key, property: unavailable ? "checked" : "value" };
  });
}

export function clearPatient() {
  kept.patient.clear();
  for (const { control, store, property } of controls()) if (store === kept.patient) control[property] = "";
}

export function showFormOf(page) {
  for (const { control, store, key, property } of controls()) store.set(key, control[property]);
  for (const id of ["about", "fields"]) element(id).replaceWith(page.getElementById(id));
  for (const { control, store, key, property } of controls()) if (store.has(key)) control[property] = store.get(key);
}
