// Scoring a file of patients.
import { SettingError, chosenModel, element, query } from "./form.js";
import { fillList } from "./result.js";

export const NO_SERVER = "The server does not answer. Check that it is still running.";
const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel misreads every letter that is not ASCII
let file = null;
let latest = 0;

function show(message, failed = [], findings = []) {
  element("file-status").textContent = message;
  fillList("failed-rows", failed);
  fillList("findings", findings);
}

function offer(text, headers) {
  const header = (name) => JSON.parse(headers.get(name));
  const [rows, notScored, failed, model] = ["X-Rows", "X-Rows-Not-Scored", "X-Failed-Rows", "X-Model"].map(header);
  const more = notScored > failed.length ? [`${notScored - failed.length} more have their reason in the column “error”.`] : [];
  const counting = notScored ? " These could not be scored, counting from the first row under the header:" : "";
  show(`${file.name}: Scored ${rows - notScored} of ${rows} rows with the model ${model}.${counting}`, [...failed, ...more], header("X-Findings"));
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv" }));
  Object.assign(element("download"), { href, download: `risks-${model}.csv`, hidden: false });
}

// Also called when the model or the setting changes, so that no download is of an earlier one.
export async function scoreFile() {
  const turn = ++latest;
  element("template").search = chosenModel() && new URLSearchParams({ model: chosenModel() });
  element("download").hidden = true;
  URL.revokeObjectURL(element("download").href);
  show(file ? `Scoring ${file.name}…` : "");
  if (!file) return;
  try {
    const response = await fetch(`predict/file?${query({ ofPatient: false })}`, { method: "POST", body: file.content });
    const reply = await (response.ok ? response.blob() : response.json());
    if (turn === latest) response.ok ? offer(reply, response.headers) : show(`${file.name}: ${reply.detail[0].msg}`);
  } catch (error) {
    if (turn === latest) show(error instanceof SettingError ? error.message : NO_SERVER);
  }
}

// The input is emptied, since a browser reports no change when the same name is chosen again.
export async function takeFile({ target }) {
  const [chosen] = target.files;
  if (!chosen) return;
  const isTooLarge = chosen.size > target.dataset.mostMb * 2 ** 20;
  file = isTooLarge ? null : { name: chosen.name, content: await chosen.arrayBuffer() };
  target.value = "";
  await scoreFile();
  if (isTooLarge) show(`${chosen.name} is larger than the limit of ${target.dataset.mostMb} MB.`);
}
