// Choosing a table: a file that is dropped or picked, or a path on the machine that runs askless.

import { post, postBytes } from "./server.js";

const PIECE = 2 ** 21; // bytes in a request, which is half of what the server takes

/** Wire the markup of the macro `source`. `onChange` is called when another table, or way to read it, is chosen. */
export function setUpSource(root, onChange = () => {}) {
  const zone = root.querySelector(".drop");
  const picker = root.querySelector("[type=file]");
  const pathBox = root.querySelector("[name=path]");
  const progress = root.querySelector("progress");
  const options = [...root.querySelectorAll("[data-reading]")];
  let file = null;
  let sent = {}; // the `file` that the server has, and the key of its `upload`

  function choose(chosen) {
    file = chosen;
    root.querySelector(".chosen").textContent = file?.name ?? "Drop a CSV, Excel or Parquet file here";
  }

  function take(chosen) {
    if (!chosen) return;
    choose(chosen);
    pathBox.value = "";
    picker.value = ""; // so that choosing the same file again counts as a change
    onChange({ isNewTable: true });
  }

  async function send(file) {
    const { upload } = await post("new-upload", { name: file.name, size: file.size });
    progress.hidden = false;
    try {
      for (let start = 0; start < file.size; start += PIECE) {
        progress.value = start / file.size;
        await postBytes("upload", { upload }, await file.slice(start, start + PIECE).arrayBuffer());
      }
    } finally {
      progress.hidden = true;
    }
    return { file, upload };
  }

  function drop(event) {
    event.preventDefault();
    zone.classList.remove("over");
    if (!event.dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory) return take(event.dataTransfer.files[0]);
    choose(null);
    root.querySelector(".chosen").textContent = "A browser does not say where a folder is. Type its path below.";
    pathBox.focus();
  }

  root.querySelector(".drop button").onclick = () => picker.click();
  picker.onchange = () => take(picker.files[0]);
  // A file that is dropped beside the zone would otherwise replace the page.
  const target = root.closest("dialog") ?? document.body;
  target.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  };
  target.ondragleave = () => zone.classList.remove("over");
  target.ondrop = (event) => {
    if (event.dataTransfer.types.includes("Files")) drop(event);
  };
  pathBox.oninput = () => choose(null);
  pathBox.onchange = () => onChange({ isNewTable: true });
  for (const box of options) box.onchange = () => onChange({ isNewTable: false });
  root.closest("form").addEventListener("reset", () => choose(null));
  choose(null);

  /** The fields that name the table in a request. A file is sent first, if the server does not have it yet. */
  return async function sourceFields() {
    const reading = Object.fromEntries(options.map((box) => [box.dataset.reading, box.value]));
    if (!file) return { path: pathBox.value, reading };
    if (sent.file !== file) sent = await send(file);
    return { upload: sent.upload, reading };
  };
}
