export function render({ model }) {
  const element = document.createElement("div")
  element.className = "ways-in"
  element.innerHTML = `
    <div class="drop">
      <p><button class="primary choose">Choose a file</button> or drop it here</p>
      <p class="muted small status">CSV, a workbook, Stata, SPSS, ARFF or Parquet, up to
        ${model.most_table_bytes >> 20} MB, or a saved run (.nc). It is kept in this browser, and
        no other visitor can see it.</p>
      <input type="file" hidden>
    </div>
    <textarea aria-label="Paste a table" placeholder="Or paste a table here"></textarea>`
  const [drop, input, area] = [".drop", "input", "textarea"].map((each) => element.querySelector(each))

  // The storage component sends it on, since that outlives this view.
  const send = (name, blob) => dispatchEvent(new CustomEvent("priorscope-file", { detail: { name, blob } }))

  element.querySelector(".choose").onclick = () => input.click()
  input.onchange = () => {
    if (input.files.length) send(input.files[0].name, input.files[0])
    input.value = ""  // so that the same file, once mended, can be chosen again
  }
  element.ondragover = (event) => { event.preventDefault(); drop.classList.add("over") }
  element.ondragleave = () => drop.classList.remove("over")
  element.ondrop = (event) => {
    const [file] = event.dataTransfer.files
    drop.classList.remove("over")
    if (file) { event.preventDefault(); send(file.name, file) }
  }
  let typing
  area.oninput = () => {
    clearTimeout(typing)
    typing = setTimeout(() => area.value.trim() && send("pasted.txt", new Blob([area.value])), 400)
  }
  return element
}
