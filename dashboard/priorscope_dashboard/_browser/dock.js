// On a phone the sidebar is a dock, which shows one of its sections at a time.

import { byId } from "./dom.js"

const SECTIONS_OF_CONTROLS = {
  source: "data",
  inputs: "data",
  held: "data",
  priors: "priors",
  beliefs: "beliefs",
  method: "sampler",
  transport: "sampler",
  folded: "more",
  views: null,
}
const FOLDS_OF_SECTIONS = { more: "more", beliefs: "new-belief" }

// With no name, every section is shut.
function openSection(name) {
  for (const button of byId("dock").children) button.ariaPressed = button.value === name
  for (const section of byId("sections").children)
    section.classList.toggle("docked", section.dataset.dock === name)
  const fold = byId(FOLDS_OF_SECTIONS[name])
  if (fold && byId("dock").offsetHeight) fold.open = true
}

// For a lesson's step, which has little room. Any slider that it asks for is with the network's.
export function openSectionOf([control]) {
  const isListed = control === undefined || control in SECTIONS_OF_CONTROLS
  openSection(isListed ? SECTIONS_OF_CONTROLS[control] : "network")
}

export function followDock() {
  byId("dock").onclick = ({ target }) =>
    openSection(target.ariaPressed === "true" ? null : target.value)
  openSection("network")
}
