// Draw a belief on a plot, or move one by its grips. The server draws its mark, a moment behind.

import { element, root } from "./dom.js"
import { edits } from "./edits.js"

const BETWEEN_REPORTS = 25 // milliseconds
const LEAST_STRETCH = 30 // pixels. A floor, a ceiling or a rise that is shorter holds everywhere.
const TAPPED_REACH = 14 // pixels on each side of a tap, for an interval
const APART = 18 // pixels between two grips
const KEY_STEP = 0.01 // of an axis, or five times that with Shift
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }
const ACROSS = ["first", "last"]
const HELP = "Drag it, or use the arrow keys. Enter switches it off or on, and Delete removes it."

const newGesture = () => `${Date.now()} ${Math.random()}`
const within = (value, low, high) => Math.min(Math.max(value, low), high)

// Sends a gesture's places as they change, and then its last ones.
class Reporter {
  constructor(send, about) {
    Object.assign(this, { send, about: { ...about, gesture: newGesture() } })
  }

  report(more) {
    clearTimeout(this.waiting)
    this.waiting = null
    edits.count += 1
    const value = { ...this.about, ...this.places }
    this.send({ edit: "drag-belief", value, count: edits.count, ...more })
  }

  moveTo(places) {
    this.places = places
    edits.held = { type: "range" } // so that frames are asked for as during a slider's drag
    this.waiting ??= setTimeout(() => this.report({ is_dragged: true }), BETWEEN_REPORTS)
  }

  endAt(places = this.places) {
    this.places = places
    edits.held = null
    if (places) this.report()
  }
}

// What a drag from one pixel to another means for a tool, and the box that outlines it.
function sketchOf(tool, { x, y, box }, start, end) {
  if (tool === "interval") {
    const isTap = Math.abs(end[1] - start[1]) < TAPPED_REACH / 2
    const ends = isTap ? [-1, 1].map((side) => start[1] + side * TAPPED_REACH) : [start[1], end[1]]
    const [top, bottom] = ends.sort((first, second) => first - second)
    const [high, low] = [top, bottom].map(y.scale.invert)
    return [{ first: x.scale.invert(start[0]), low, high }, [start[0], top, 0, bottom - top]]
  }
  const isStretch = Math.abs(end[0] - start[0]) >= LEAST_STRETCH
  const [left, right] = isStretch
    ? [start[0], end[0]].sort((first, second) => first - second)
    : [box.left, box.right]
  const places = isStretch ? { first: x.scale.invert(left), last: x.scale.invert(right) } : {}
  if (tool === "floor") places.low = y.scale.invert(end[1])
  if (tool === "ceiling") places.high = y.scale.invert(end[1])
  return [places, [left, end[1], right - left, 0]]
}

// A tool works from the click that chooses it, though the server's word on it may be on its way.
let awaitedTool = null

export function followTools() {
  addEventListener("click", ({ target }) => {
    if (!target.dataset?.tool) return
    awaitedTool = target.dataset.tool
    root.dataset.drawing = awaitedTool
  })
}

export function hearTool(tool) {
  if (awaitedTool && tool && tool !== awaitedTool) return
  awaitedTool = null
  root.dataset.drawing = tool
}

// A new belief, from a press on a plot. Null if no tool is chosen, or the plot takes none.
export function startSketch(facet, start, outline, send) {
  const tool = root.dataset.drawing
  if (!tool || facet.belief_output === null) return null
  const plot = { x: { ...facet.x }, y: { ...facet.y }, box: { ...facet.box } }
  const reporter = new Reporter(send, { tool, output: facet.belief_output })
  const follow = ([across, up]) => {
    const { left, right, top, bottom } = plot.box
    const end = [within(across, left, right), within(up, top, bottom)]
    const [places, [x, y, width, height]] = sketchOf(tool, plot, start, end)
    outline.hidden = false
    outline.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`
    return places
  }
  return {
    move: (pointer) => reporter.moveTo(follow(pointer)),
    end: (pointer) => reporter.endAt(follow(pointer)),
    cancel: () => reporter.endAt(),
  }
}

// Each grip of a belief: its name, where it stands, and the places that it moves.
function gripsOf({ kind, first, last, low, high }) {
  const middle = (first + last) / 2
  const ends = Object.entries({ low, high }).filter(([, height]) => height !== null)
  if (kind === "value") {
    const names = { low: "Lower end of", high: "Upper end of" }
    const caps = ends.length > 1 ? ends.map(([end, at]) => [names[end], first, at, end]) : []
    const height = ((low ?? high) + (high ?? low)) / 2
    return [["Move", first, height, "first", ...ends.map(([end]) => end)], ...caps]
  }
  const lines =
    kind === "bound"
      ? ends.map(([end, at]) => [end === "low" ? "Floor of" : "Ceiling of", middle, at, end])
      : [["Move", first + (last - first) / 5, low, "first", "last"]]
  const height = low ?? high
  return [...lines, ["Start of", first, height, "first"], ["End of", last, height, "last"]]
}

// One button on a plot. While it is in use it keeps its own place, since frames lag behind it.
class Grip {
  constructor(send) {
    this.send = send
    this.button = element("button", "grip")
    Object.assign(this.button.dataset, { help: HELP })
    this.button.ariaDescription = HELP
    this.button.onpointerdown = (event) => this.press(event)
    this.button.onkeydown = (event) => this.type(event)
    this.button.onblur = () => this.letGo()
  }

  show(facet, belief, [name, x, y, ...moved], isReachable) {
    const { left, right, top, bottom } = facet.box
    const at = [within(facet.x.scale(x), left, right), within(facet.y.scale(y), top, bottom)]
    if (belief.kind === "value" && moved.length === 1) {
      // The ends of a short interval would cover its middle.
      const middle = facet.y.scale((belief.low + belief.high) / 2)
      at[1] = moved[0] === "low" ? Math.max(at[1], middle + APART) : Math.min(at[1], middle - APART)
    }
    this.shown = { facet, belief, moved, at }
    Object.assign(this.button, {
      ariaLabel: `${name} ${belief.text}`,
      tabIndex: isReachable ? 0 : -1,
    })
    this.button.classList.toggle("off", !belief.is_on)
    if (!this.held) this.standAt(at)
  }

  standAt([across, up]) {
    this.button.style.cssText = `left: ${across}px; top: ${up}px`
  }

  take() {
    const { facet, belief, moved, at } = this.shown
    const scales = [facet.x.scale, facet.y.scale]
    const reporter = new Reporter(this.send, { place: belief.place, output: facet.belief_output })
    this.held = { belief, moved, at, scales, box: { ...facet.box }, reporter, shift: [0, 0] }
  }

  // The belief's places, once the grip has moved by so many pixels. It stays within the plot.
  placesAfter(shift) {
    const { belief, moved, at, scales, box } = this.held
    const axisOf = (name) => (ACROSS.includes(name) ? 0 : 1)
    const edges = [
      [box.left, box.right],
      [box.top, box.bottom],
    ]
    this.held.shift = edges.map(([low, high], axis) =>
      moved.some((name) => axisOf(name) === axis)
        ? within(at[axis] + shift[axis], low, high) - at[axis]
        : 0,
    )
    this.standAt(at.map((pixel, axis) => pixel + this.held.shift[axis]))
    const placeOf = (name) => {
      const axis = axisOf(name)
      const from = within(scales[axis](belief[name]), ...edges[axis])
      return scales[axis].invert(from + this.held.shift[axis])
    }
    return Object.fromEntries(moved.map((name) => [name, placeOf(name)]))
  }

  press({ pointerId, clientX, clientY, button }) {
    if (button !== 0) return
    this.take()
    this.button.setPointerCapture(pointerId)
    this.button.onpointermove = (event) =>
      this.held?.reporter.moveTo(
        this.placesAfter([event.clientX - clientX, event.clientY - clientY]),
      )
    this.button.onlostpointercapture = () => {
      this.button.onpointermove = null
      this.held?.reporter.endAt()
      this.held = null
    }
  }

  type(event) {
    const { place, is_on } = this.shown.belief
    const direction = KEYS[event.key]
    if (direction) {
      if (!this.held) this.take()
      const { box, shift, reporter } = this.held
      const step = KEY_STEP * (event.shiftKey ? 5 : 1)
      const lengths = [box.right - box.left, box.bottom - box.top]
      reporter.endAt(
        this.placesAfter(shift.map((was, axis) => was + direction[axis] * step * lengths[axis])),
      )
    } else if (["Delete", "Backspace"].includes(event.key)) {
      this.send({ action: `remove-belief ${place}` })
      document.getElementById("view").focus({ preventScroll: true })
    } else if (["Enter", " "].includes(event.key)) {
      this.send({ action: `${is_on ? "stop" : "use"}-belief ${place}` })
    } else if (event.key === "z" && (event.ctrlKey || event.metaKey)) {
      this.letGo()
      this.send({ action: "undo-belief" })
    } else return
    event.preventDefault()
  }

  letGo() {
    if (this.button.onpointermove) return
    this.held = null
    this.standAt(this.shown.at)
  }
}

// The grips of one chart. Tab reaches those of a belief on its first plot only.
export class Grips {
  constructor(send) {
    this.send = send
    this.element = element("div", "grips")
    this.grips = new Map()
  }

  show(facets) {
    const earlier = this.grips
    const reached = new Set()
    this.grips = new Map()
    const takesBeliefs = facets.some((facet) => facet.belief_output !== null)
    this.element.classList.toggle("takes-beliefs", takesBeliefs)
    facets.forEach((facet, order) => {
      for (const belief of facet.grips) {
        const isFirst = !reached.has(belief.place)
        reached.add(belief.place)
        for (const about of gripsOf(belief)) {
          const key = `${order} ${belief.place} ${about[0]}`
          const grip = earlier.get(key) ?? new Grip(this.send)
          if (!earlier.has(key)) this.element.append(grip.button)
          grip.show(facet, belief, about, isFirst)
          this.grips.set(key, grip)
        }
      }
    })
    for (const [key, grip] of earlier) {
      if (this.grips.has(key)) continue
      if (grip.button.onpointermove) this.grips.set(key, grip)
      else grip.button.remove()
    }
  }
}
