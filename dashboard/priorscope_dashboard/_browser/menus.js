// Menus, galleries and cards' details, which are all the browser's own popovers.

const GAP = 4 // pixels

const itemsOf = (menu) => [...menu.querySelectorAll("button, label")]

function search(menu) {
  const box = menu.querySelector("[type=search]")
  if (!box) return
  const words = box.value.toLowerCase().split(" ")
  for (const item of itemsOf(menu)) {
    const text = `${item.parentElement.ariaLabel} ${item.textContent}`.toLowerCase()
    item.hidden = !words.every((word) => text.includes(word))
  }
  for (const group of menu.querySelectorAll(".group"))
    group.hidden = itemsOf(group).every((item) => item.hidden)
}

function placeBesideItsButton(popover) {
  const button = document.querySelector(`[popovertarget="${popover.id}"]`)
  const { left, top, bottom } = button.getBoundingClientRect()
  const opensUp = top > 0.6 * innerHeight
  const edge = opensUp ? `bottom: ${innerHeight - top + GAP}px` : `top: ${bottom + GAP}px`
  const room = (opensUp ? top : innerHeight - bottom) - 3 * GAP
  const across = `max(${GAP}px, min(${left}px, 100vw - var(--width) - ${GAP}px))`
  popover.style.cssText = `${edge}; left: ${across}; max-height: ${room}px`
}

function focusFirst(menu) {
  // On a phone, the keyboard would cover the menu.
  const box = matchMedia("(pointer: coarse)").matches ? null : menu.querySelector("[type=search]")
  const chosen = menu.querySelector("[aria-pressed=true], [aria-current], :checked")
  const first = box ?? chosen ?? menu.querySelector(".group :is(button, input)") ?? menu
  first.focus()
}

// After the server has rewritten it. A gallery's first content comes only once it is open.
export function refreshOpenMenu() {
  const menu = document.querySelector(".menu:popover-open")
  if (menu) search(menu)
  if (menu && menu === document.activeElement && menu.matches(".gallery")) focusFirst(menu)
}

function moveWithKeys(event) {
  const { key, target } = event
  if (key === "ArrowDown" && target.matches?.(".opener")) {
    event.preventDefault()
    return target.click()
  }
  const menu = target.closest?.(".menu")
  if (!menu) return
  const stops = [...menu.querySelectorAll("button, input")].filter(
    (stop) => !stop.closest("[hidden]"),
  )
  const sideways = menu.matches(".gallery") ? { ArrowRight: 1, ArrowLeft: -1 } : {}
  const step = { ArrowDown: 1, ArrowUp: -1, ...sideways }[key]
  if (step) stops.at((stops.indexOf(target) + step) % stops.length)?.focus()
  else if (key === "Enter" && target.matches("input"))
    (target.type === "search" ? stops[1] : target)?.click()
  else return
  event.preventDefault()
}

export function followMenus() {
  const whenOpening =
    (act) =>
    ({ target, newState }) => {
      if (target.popover && newState === "open") act(target)
    }
  const place = (popover) => popover.matches(".gallery") || placeBesideItsButton(popover)
  const begin = (menu) => {
    if (!menu.matches(".menu")) return
    const box = menu.querySelector("[type=search]")
    if (box) box.value = ""
    search(menu)
    focusFirst(menu)
  }
  addEventListener("beforetoggle", whenOpening(place), true)
  addEventListener("toggle", whenOpening(begin), true)
  addEventListener(
    "input",
    ({ target }) => target.type === "search" && search(target.closest(".menu")),
  )
  addEventListener("focusin", ({ target }) => {
    const open = document.querySelector(":popover-open")
    if (open && !open.contains(target) && target.popoverTargetElement !== open) open.hidePopover()
  })
  addEventListener("keydown", moveWithKeys)
}
