// What the user does to the controls, the menus and the place that takes files.

const BETWEEN_DRAGS = 25 // milliseconds
const edits = { count: 0, heard: 0, held: null } // `held` is the control that the user has in hand

function valueOf(control) {
  const { stops, item, edit } = control.dataset
  const stop = stops?.split(" ")[control.value]
  if (stop) return stop === "inf" ? stop : Number(stop) // JSON has no infinity
  if (item === undefined) return control.type === "checkbox" ? control.checked : control.value
  const ticked = [...control.closest(".control").querySelectorAll("input:checked")]
  return ticked.filter((each) => each.dataset.edit === edit).map((each) => each.dataset.item)
}

// Text that the server refused stays in its box, to be mended. A slider's box follows the slider.
const refusals = new Map() // by the box's `edit`
const BOXES = ".control:not(.slider) input[type=text]"

function noteRefusal([edit, text, reason]) {
  const box = [...document.querySelectorAll(BOXES)].find(({ dataset }) => dataset.edit === edit)
  if (box) refusals.set(edit, { text, reason, inPlaceOf: box.defaultValue })
}

function showText(control) {
  const { edit } = control.dataset, isBox = control.matches(BOXES)
  if (isBox && refusals.get(edit)?.inPlaceOf !== control.defaultValue) refusals.delete(edit)
  const { text = control.defaultValue, reason = "" } = (isBox && refusals.get(edit)) || {}
  if (control.value !== text) control.value = text
  control.setCustomValidity(reason)
}

// Once the server has heard every edit, its values are the truth.
function showServersValues() {
  if (edits.heard !== edits.count) return
  for (const control of document.querySelectorAll("input[data-edit], select[data-edit]")) {
    if (control === edits.held) continue
    if (control.type === "checkbox") control.checked = control.defaultChecked
    else if (control.options) control.value = control.querySelector("[selected]")?.value ?? ""
    else showText(control)
  }
}

function followEdits(send) {
  const edit = (control, more) =>
    send({ edit: control.dataset.edit, value: valueOf(control), count: ++edits.count, ...more })
  let waiting = null
  addEventListener("input", ({ target }) => {
    if (!target.dataset.edit) return
    if (target.type === "text" || target.type === "range") edits.held = target
    if (target.type !== "range" || waiting) return
    waiting = setTimeout(() => {
      waiting = null
      edit(target, { is_dragged: true })
    }, BETWEEN_DRAGS)
  })
  addEventListener("change", ({ target }) => {
    if (!target.dataset.edit) return
    waiting = clearTimeout(waiting)
    edits.held = null
    refusals.delete(target.dataset.edit)
    edit(target)
  })
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || !target.matches?.(BOXES)) return
    refusals.delete(target.dataset.edit)
    showText(target)
  })
  for (const ending of ["focusout", "pointerup"])
    addEventListener(ending, () => edits.held?.type === (ending === "focusout" ? "text" : "range") && (edits.held = null))
  addEventListener("click", (event) => {
    if (event.target.ariaDisabled === "true") return event.preventDefault()
    const button = event.target.closest("button[data-edit], button[data-action]")
    if (!button) return
    button.closest(".menu")?.hidePopover()
    if (button.dataset.edit) edit(button)
    else send({ action: button.dataset.action })
  })
}

const itemsOf = (menu) => [...menu.querySelectorAll("button, label")]

function search(menu) {
  const words = (menu.querySelector("[type=search]")?.value ?? "").toLowerCase().split(" ")
  for (const item of itemsOf(menu)) {
    const text = `${item.parentElement.ariaLabel} ${item.textContent}`.toLowerCase()
    item.hidden = !words.every((word) => text.includes(word))
  }
  for (const group of menu.querySelectorAll(".group")) group.hidden = itemsOf(group).every((each) => each.hidden)
}

function placePopover(popover) {
  const { left, top, bottom } = document.querySelector(`[popovertarget="${popover.id}"]`).getBoundingClientRect()
  const opensUp = top > 0.6 * innerHeight, gap = 4
  const edge = opensUp ? `bottom: ${innerHeight - top + gap}px` : `top: ${bottom + gap}px`
  const room = (opensUp ? top : innerHeight - bottom) - 3 * gap
  popover.style.cssText = `${edge}; left: max(${gap}px, min(${left}px, 100vw - var(--width) - ${gap}px)); max-height: ${room}px`
}

function followMenus() {
  addEventListener("beforetoggle", ({ target, newState }) => target.popover && newState === "open" && placePopover(target), true)
  addEventListener("toggle", ({ target, newState }) => {
    if (!target.matches(".menu") || newState !== "open") return
    const box = target.querySelector("[type=search]")
    if (box) box.value = ""
    search(target)
    // On a phone, the keyboard would cover the menu.
    const first = matchMedia("(pointer: coarse)").matches ? null : box
    ;(first ?? target.querySelector("[aria-pressed=true]") ?? target.querySelector("button, [type=checkbox]"))?.focus()
  }, true)
  addEventListener("input", ({ target }) => target.type === "search" && search(target.closest(".menu")))
  addEventListener("focusin", ({ target }) => {
    const open = document.querySelector(":popover-open")
    if (open && !open.contains(target) && target.popoverTargetElement !== open) open.hidePopover()
  })
  addEventListener("keydown", (event) => {
    const { key, target } = event, menu = target.closest?.(".menu")
    if (key === "ArrowDown" && target.matches(".opener")) {
      event.preventDefault()
      return target.click()
    }
    if (!menu) return
    const stops = [...menu.querySelectorAll("button, input")].filter((each) => !each.closest("[hidden]"))
    const step = { ArrowDown: 1, ArrowUp: -1 }[key]
    if (step) stops.at((stops.indexOf(target) + step) % stops.length).focus()
    else if (key === "Enter" && target.matches("input")) (target.type === "search" ? stops[1] : target)?.click()
    else return
    event.preventDefault()
  })
}

// The help has a line of its own, since a tooltip would cover whatever is next to its control.
function followHelp() {
  const line = document.getElementById("help")
  for (const kind of ["pointerover", "focusin"])
    addEventListener(kind, ({ target }) => (line.textContent = target.validationMessage || (target.closest?.("[data-help]")?.dataset.help ?? "")))
}

function followFiles(upload) {
  let typing
  const drop = () => document.querySelector(".drop")
  addEventListener("click", ({ target }) => target.id === "choose-file" && drop().querySelector("input").click())
  addEventListener("change", ({ target }) => {
    if (target.type !== "file") return
    if (target.files.length) upload(target.files[0].name, target.files[0])
    target.value = "" // so that the same file, once mended, can be chosen again
  })
  addEventListener("dragover", (event) => drop() && (event.preventDefault(), drop().classList.add("over")))
  addEventListener("dragleave", () => drop()?.classList.remove("over"))
  addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files
    drop()?.classList.remove("over")
    if (file && drop()) { event.preventDefault(); upload(file.name, file) }
  })
  addEventListener("input", ({ target }) => {
    if (!target.matches("textarea")) return
    clearTimeout(typing)
    typing = setTimeout(() => target.value.trim() && upload("pasted.txt", new Blob([target.value])), 400)
  })
}
