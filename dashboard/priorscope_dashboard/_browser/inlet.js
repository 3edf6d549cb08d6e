const CHUNK = 3 << 19  // well under the websocket's limit for one message

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "")
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

export function render({ model }) {
  const element = document.createElement("div")
  element.className = "ways-in"
  element.innerHTML = `
    <div class="drop">
      <p><button class="primary choose">Choose a file</button> or drop it here</p>
      <p class="muted small status">CSV, TSV, text or xlsx up to ${model.most_table_bytes >> 20} MB,
        or a saved run (.nc). No other visitor can see it.</p>
      <input type="file" hidden>
    </div>
    <textarea aria-label="Paste a table" placeholder="Or paste a table here"></textarea>`
  const [drop, input, area] = [".drop", "input", "textarea"].map((each) => element.querySelector(each))

  const send = async (name, blob) => {
    const most = /\.nc$/i.test(name) ? model.most_run_bytes : model.most_table_bytes
    const size = blob.size
    if (size > most) return model.send_msg({ name, size, start: 0, content: "" })
    drop.classList.add("over")
    try {
      for (let start = 0; start === 0 || start < size; start += CHUNK)
        model.send_msg({ name, size, start, content: await base64(blob.slice(start, start + CHUNK)) })
    } finally {
      drop.classList.remove("over")
    }
  }

  element.querySelector(".choose").onclick = () => input.click()
  input.onchange = async () => {
    if (input.files.length) await send(input.files[0].name, input.files[0])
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
