// The parts of the view in sight, kept by name so that new numbers only repaint.

import { cellWidth, layOut, rowsOf, USUAL_HEIGHT } from "./chart_layout.js"
import { magnification, magnified } from "./chart_text.js"
import { PartView } from "./chart_view.js"
import { byId, root } from "./dom.js"

const LEAST_FILLING_HEIGHT = 125 // of a plot whose height is 1. Below it, the view scrolls instead.
const TALLEST_SHAPE = 0.9 // a filling plot's height, against its width
const PROJECTED = 1.35 // the size of text while presenting, against the usual

export class Charts {
  constructor(send) {
    this.send = send
    this.window = byId("view")
    this.grid = byId("parts")
    this.views = new Map()
    this.arrays = new Map() // those of the last picture, by name
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.window)
  }

  // The server sends only the arrays that the last picture lacks: their names, lengths and bytes.
  show({ parts, columns }, added, content) {
    const known = this.arrays
    let start = 0
    for (const [name, bytes] of added) {
      known.set(name, new Float64Array(bytes ? content.slice(start, start + bytes) : 0))
      start += bytes
    }
    this.arrays = new Map()
    const stamps = parts.map((part) => JSON.stringify(part))
    for (const mark of parts.flatMap((part) => part.facets ?? []).flatMap((facet) => facet.marks)) {
      for (const [column, name] of Object.entries(mark.columns)) {
        mark.columns[column] = known.get(name)
        this.arrays.set(name, known.get(name))
      }
    }
    this.grid.style.setProperty("--columns", columns)
    this.arrange(parts, stamps)
  }

  arrange(parts, stamps) {
    const counts = {}
    // A part comes once for each row of runs.
    const keys = parts.map(({ name }) => {
      counts[name] = (counts[name] ?? 0) + 1
      return `${name} ${counts[name]}`
    })
    const earlier = this.views
    for (const [key, view] of earlier) if (!keys.includes(key)) view.remove()
    this.views = new Map()
    const filled = new Map([
      [this.grid, 0],
      [byId("aside"), 0],
    ])
    parts.forEach((part, place) => {
      const view =
        earlier.get(keys[place]) ?? new PartView(part.name, this.send, () => this.drawAfresh())
      const host = part.is_aside ? byId("aside") : this.grid
      const present = host.children[filled.get(host)] ?? null
      if (present !== view.element) host.insertBefore(view.element, present)
      filled.set(host, filled.get(host) + 1)
      view.show(part, stamps[place])
      this.views.set(keys[place], view)
    })
  }

  // The height of a plot at which the first charts that fill, and all above them, fill the window.
  fillingUnit() {
    const filling = [...this.views].filter(([key, { chart }]) => chart?.fills && key.endsWith(" 1"))
    const usual = magnified(USUAL_HEIGHT)
    const { top } = this.window.getBoundingClientRect()
    let room = this.window.clientHeight - 2
    let units = 0
    let tallest = Infinity
    filling.forEach(([, { chart, canvas, below, element }], place) => {
      const heights = rowsOf(chart).map(([{ height }]) => height)
      const whole = layOut(chart, element.clientWidth, usual)
      const ofPlots = rowsOf(chart).reduce((sum, [{ box }]) => sum + box.bottom - box.top, 0)
      if (place === 0) room -= canvas.getBoundingClientRect().top - top + this.window.scrollTop
      room -= whole - ofPlots + below.offsetHeight
      units += ofPlots / usual
      tallest = Math.min(
        tallest,
        (TALLEST_SHAPE * cellWidth(chart, element.clientWidth)) / Math.max(...heights),
      )
    })
    const unit = Math.floor(room / units)
    const least = LEAST_FILLING_HEIGHT
    return Math.min(unit >= least ? unit : usual, Math.max(tallest, least))
  }

  draw() {
    const isProjected = "presenting" in root.dataset && innerWidth >= 760
    magnification.factor = isProjected ? PROJECTED : 1
    const looks = `${Object.entries(root.dataset).filter(([name]) => name !== "painted")} ${this.era}`
    const filling = this.steadyUnit()
    for (const view of this.views.values()) {
      view.drawIfChanged(view.part.fills ? filling : magnified(USUAL_HEIGHT), looks)
    }
  }

  // It is worked out again only for another window or other charts, and never for new numbers.
  steadyUnit() {
    const { clientWidth, clientHeight } = this.window
    const shapes = [...this.views].map(([key, { chart }]) => [
      key,
      chart?.fills,
      chart?.facets.map((facet) => facet.height),
    ])
    const above = this.grid.offsetTop + (this.grid.querySelector(".part-cards")?.offsetHeight ?? 0)
    const notes = this.grid.querySelector(".note")?.offsetHeight
    const situation = `${[clientWidth, clientHeight, magnification.factor, above, notes, shapes]}`
    if (situation !== this.situation) {
      this.situation = situation
      this.unit = this.fillingUnit()
      for (const view of this.views.values()) view.drawnAs = null // whose layout was just tried out
    }
    return this.unit
  }

  // After a change of zoom, which no part knows of.
  drawAfresh() {
    this.era = (this.era ?? 0) + 1
    this.draw()
  }

  // With the cards above it, as far as there is room.
  bringIntoSight(name, run) {
    const named = [...this.views.values()].filter(({ part }) => part.name === name)
    const { element } = named.find(({ part }) => part.runs.includes(run)) ?? named[0] ?? {}
    const cards = element?.previousElementSibling
    element?.scrollIntoView({ block: "nearest" })
    const hasRoom = cards && cards.offsetHeight + element.offsetHeight < this.window.clientHeight
    if (hasRoom && cards.matches(".part-cards")) cards.scrollIntoView({ block: "nearest" })
  }
}
