"""Carries things out of the page: its link into the address bar, and files to the disk."""

import base64

import param
from panel.custom import JSComponent

_PART_BYTES = 2**20


class BrowserOutputs(JSComponent):
    query = param.String("")

    _esm = """
    export function render({ model }) {
      const link = () => {
        const theme = new URLSearchParams(location.search).get("theme")
        const suffix = theme ? `&theme=${encodeURIComponent(theme)}` : ""
        return `${location.origin}${location.pathname}?${model.query}${suffix}`
      }
      // Browsers limit how often the address may change, and a dragged slider is faster.
      let pending
      const showLink = () => {
        clearTimeout(pending)
        pending = setTimeout(() => model.query && history.replaceState(null, "", link()), 200)
      }
      const copyLink = async () => {
        try { await navigator.clipboard.writeText(link()) }
        catch { prompt("Copy this link", link()) }
      }
      const parts = []
      const save = ({ name, content, is_last }) => {
        dispatchEvent(new Event("priorscope-heard"))  // a long download holds up the beats
        const text = atob(content), bytes = new Uint8Array(text.length)
        for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
        parts.push(bytes)
        if (!is_last) return
        const anchor = document.createElement("a")
        const file = new Blob(parts.splice(0), { type: "application/octet-stream" })
        anchor.href = URL.createObjectURL(file)
        anchor.download = name
        anchor.click()
        setTimeout(() => URL.revokeObjectURL(anchor.href), 60000)
      }
      model.on("query", showLink)
      model.on("msg:custom", (message) => message.name ? save(message) : copyLink())
      showLink()
      return document.createElement("span")
    }
    """

    def download(self, name: str, content: bytes) -> None:
        starts = range(0, max(len(content), 1), _PART_BYTES)
        for start in starts:
            part = base64.b64encode(content[start : start + _PART_BYTES]).decode()
            self._send_msg({"name": name, "content": part, "is_last": start == starts[-1]})

    def copy_link(self) -> None:
        self._send_msg({})
