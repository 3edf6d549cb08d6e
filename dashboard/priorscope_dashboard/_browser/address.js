// The address bar always holds a link to the picture. Each view and each step is a place in history.

import { isDark, root } from "./dom.js"

root.dataset.theme = new URLSearchParams(location.search).get("theme") === "dark" ? "dark" : "light"

export class Address {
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
    try {
      await navigator.clipboard.writeText(this.link)
    } catch {
      prompt("Copy this link", this.link)
    }
  }
}
