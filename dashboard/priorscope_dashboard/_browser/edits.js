// What the user does to the controls. The server hears of each edit, and has the last word.

import { byId } from "./dom.js"

const BETWEEN_DRAGS = 25 // milliseconds
const AFTER_TYPING = 400
const BOXES = ".control:not(.slider) input[type=text]"

export const edits = { count: 0, heard: 0, held: null } // `held` is the control in the user's hand
// Text that the server refused stays in its box, to be mended. A slider's box follows the slider.
export const refusals = new Map() // by the box's `edit`

function valueIn(control) {
  const { stops, item, edit } = control.dataset
  const stop = stops?.split(" ")[control.value]
  if (stop) return stop === "inf" ? stop : Number(stop) // JSON has no infinity
  if (item === undefined) return control.type === "checkbox" ? control.checked : control.value
  const ticked = [...control.closest(".control").querySelectorAll("input:checked")]
  return ticked.filter(({ dataset }) => dataset.edit === edit).map(({ dataset }) => dataset.item)
}

export function noteRefusal([edit, text, reason]) {
  const box = [...document.querySelectorAll(BOXES)].find(({ dataset }) => dataset.edit === edit)
  if (box) refusals.set(edit, { text, reason, inPlaceOf: box.defaultValue })
}

function showText(control) {
  const { edit } = control.dataset
  const isBox = control.matches(BOXES)
  if (isBox && refusals.get(edit)?.inPlaceOf !== control.defaultValue) refusals.delete(edit)
  const { text = control.defaultValue, reason = "" } = (isBox && refusals.get(edit)) || {}
  if (control.value !== text) control.value = text
  control.setCustomValidity(reason)
}

// Once the server has heard every edit, its values are the truth.
export function showServersValues() {
  if (edits.heard !== edits.count) return
  for (const control of document.querySelectorAll("input[data-edit], select[data-edit]")) {
    if (control === edits.held) continue
    if (control.type === "checkbox") control.checked = control.defaultChecked
    else if (control.options) control.value = control.querySelector("[selected]")?.value ?? ""
    else showText(control)
  }
}

export function followEdits(send) {
  let waiting = null
  const report = (control, more) => {
    clearTimeout(waiting)
    waiting = null
    edits.count += 1
    send({ edit: control.dataset.edit, value: valueIn(control), count: edits.count, ...more })
  }
  const letGoOf = (type) => () => {
    if (edits.held?.type === type) edits.held = null
  }
  addEventListener("input", ({ target }) => {
    if (!target.dataset.edit) return
    if (target.type === "text" || target.type === "range") edits.held = target
    if (target.type === "range") {
      waiting ??= setTimeout(() => report(target, { is_dragged: true }), BETWEEN_DRAGS)
    } else if (target.type === "textarea") {
      clearTimeout(waiting)
      waiting = setTimeout(() => report(target), AFTER_TYPING)
    }
  })
  addEventListener("change", ({ target }) => {
    // A box of rows that is replaced while it has the focus must not bring its old text back.
    if (!target.dataset.edit || (target.type === "textarea" && !waiting)) return
    edits.held = null
    refusals.delete(target.dataset.edit)
    report(target)
  })
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || !target.matches?.(BOXES)) return
    refusals.delete(target.dataset.edit)
    showText(target)
  })
  addEventListener("focusout", letGoOf("text"))
  addEventListener("pointerup", letGoOf("range"))
  addEventListener("click", (event) => {
    if (event.target.ariaDisabled === "true") return event.preventDefault()
    const button = event.target.closest("button[data-edit], button[data-action]")
    if (!button) return
    button.closest("[popover]")?.hidePopover()
    if (button.dataset.edit) report(button)
    else send({ action: button.dataset.action })
  })
}

// The help has a place of its own, since a tooltip would cover whatever is next to its control.
export function followHelp() {
  const help = byId("help")
  const explain = ({ target }) => {
    help.classList.toggle("is-refusal", Boolean(target.validationMessage))
    help.textContent =
      target.validationMessage || (target.closest?.("[data-help]")?.dataset.help ?? "")
  }
  addEventListener("pointerover", explain)
  addEventListener("focusin", explain)
}
