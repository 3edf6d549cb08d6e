"""Carries things out of the page: its link into the address bar, and files to the disk."""

import base64

import param
from panel.custom import JSComponent


class Courier(JSComponent):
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
      const save = ({ name, content }) => {
        const text = atob(content), bytes = new Uint8Array(text.length)
        for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
        const anchor = document.createElement("a")
        anchor.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }))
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
        self._send_msg({"name": name, "content": base64.b64encode(content).decode()})

    def copy_link(self) -> None:
        self._send_msg({})
