// Files that come in, by a button, a drop or a paste, and files that go out.

const AFTER_PASTING = 400 // milliseconds
const downloaded = []

export function followFiles(upload) {
  const drop = () => document.querySelector(".drop")
  const take = (file) => upload(file.name, file, "isForPrediction" in drop().dataset)
  let typing
  addEventListener(
    "click",
    ({ target }) => target.id === "choose-file" && drop().querySelector("input").click(),
  )
  addEventListener("change", ({ target }) => {
    if (target.type !== "file") return
    if (target.files.length) take(target.files[0])
    target.value = "" // so that the same file, once mended, can be chosen again
  })
  addEventListener("dragover", (event) => {
    if (drop()) event.preventDefault()
    drop()?.classList.add("over")
  })
  addEventListener("dragleave", () => drop()?.classList.remove("over"))
  addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files
    drop()?.classList.remove("over")
    if (!(file && drop())) return
    event.preventDefault()
    take(file)
  })
  addEventListener("input", ({ target }) => {
    if (!target.matches("textarea:not([data-edit])")) return
    clearTimeout(typing)
    const send = () => target.value.trim() && upload("pasted.txt", new Blob([target.value]), false)
    typing = setTimeout(send, AFTER_PASTING)
  })
}

// A large file comes in parts.
export function takeDownload({ name, is_last }, content) {
  downloaded.push(content)
  if (!is_last) return
  const file = new Blob(downloaded.splice(0), { type: "application/octet-stream" })
  const anchor = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: name,
  })
  anchor.click()
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000)
}

// A page without HTTPS has no clipboard, and a prompt holds only one line.
export async function copyStep(text) {
  try {
    await navigator.clipboard.writeText(text)
  } catch {
    takeDownload({ name: "step.md", is_last: true }, text)
  }
}
