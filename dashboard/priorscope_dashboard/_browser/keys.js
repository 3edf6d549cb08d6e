// The keys that move through a lesson, which are also those that a lecturer's clicker sends.

import { root } from "./dom.js"

const PAGES = { PageDown: "next-step", PageUp: "previous-step" }
const SIDEWAYS = { ArrowRight: "next-step", ArrowLeft: "previous-step" }
const UP_AND_DOWN = { ArrowDown: "next-step", ArrowUp: "previous-step" }

function actionOf({ key, target }) {
  if (target.closest?.("textarea, :popover-open, dialog")) return null
  if (target.matches?.("input:not([type=checkbox]), select")) return PAGES[key] // arrows are its own
  // Up and down scroll the view, except in a lecture hall.
  const upAndDown = "presenting" in root.dataset ? UP_AND_DOWN : {}
  return { ...PAGES, ...SIDEWAYS, ...upAndDown }[key]
}

export function followLessonKeys(send) {
  addEventListener("keydown", (event) => {
    const isPlain = !(
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      event.shiftKey ||
      event.defaultPrevented
    )
    const action = isPlain && document.querySelector(".lesson") && actionOf(event)
    if (!action) return
    event.preventDefault()
    send({ action })
  })
}
