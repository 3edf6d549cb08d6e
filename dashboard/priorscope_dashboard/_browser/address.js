// The address bar always holds a link to the picture. Each view and each step is a place in history.

const root = document.documentElement
const isDark = () => root.dataset.theme === "dark"
root.dataset.theme = new URLSearchParams(location.search).get("theme") === "dark" ? "dark" : "light"

class Address {
  constructor(send) {
    addEventListener("popstate", ({ state }) => {
      clearTimeout(this.pending)
      this.place = state?.place
      send({ action: `return ${location.search.slice(1)}` })
    })
  }

  get link() {
    return `${location.origin}${location.pathname}?${this.query}${isDark() ? "&theme=dark" : ""}`
  }

  write() {
    clearTimeout(this.pending)
    if (this.query) history.replaceState({ place: this.place }, "", this.link)
  }

  follow(query, place) {
    if (this.place && this.place !== place) {
      this.write()
      Object.assign(this, { query, place })
      return history.pushState({ place }, "", this.link)
    }
    Object.assign(this, { query, place })
    // Browsers limit how often the address may change, and a dragged slider is faster.
    clearTimeout(this.pending)
    this.pending = setTimeout(() => this.write(), 200)
  }

  async copy() {
    try { await navigator.clipboard.writeText(this.link) }
    catch { prompt("Copy this link", this.link) }
  }
}

// A page without HTTPS has no clipboard, and a prompt holds only one line.
async function copyStep(text) {
  try { await navigator.clipboard.writeText(text) }
  catch { takeDownload({ name: "step.md", is_last: true }, text) }
}

const downloaded = []

function takeDownload({ name, is_last }, content) {
  downloaded.push(content)
  if (!is_last) return
  const file = new Blob(downloaded.splice(0), { type: "application/octet-stream" })
  const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name })
  anchor.click()
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000)
}
