// Hovering gives values, a drag zooms, a double click resets, and a single click is reported.
// While a tool for beliefs is chosen, a press draws one instead.

import { startSketch } from "./chart_beliefs.js"
import { cellAt } from "./chart_layers.js"
import { spell } from "./chart_text.js"
import { zoomInto, zoomOut } from "./chart_zooms.js"
import { element } from "./dom.js"

const LEAST_DRAG = 6 // pixels
const REACH = 30
const DOUBLE_CLICK_MILLISECONDS = 400

function facetAt(chart, [across, up]) {
  const holds = ({ left, right, top, bottom }) =>
    left <= across && across <= right && top <= up && up <= bottom
  return chart.facets.find((facet) => !facet.is_blank && holds(facet.box))
}

// The weight of the nearest edge in a diagram.
function describeEdge({ marks, x, y }, [across, up]) {
  let best = { distance: 10, lines: [] }
  for (const { label, columns } of marks.filter(({ shape }) => shape === "edge")) {
    const share = (x.scale.invert(across) - columns.x[0]) / (columns.x.at(-1) - columns.x[0])
    const distance = Math.abs(
      y.scale(columns.y[0] + share * (columns.y.at(-1) - columns.y[0])) - up,
    )
    if (0 <= share && share <= 1 && distance < best.distance) {
      best = { distance, lines: [`${label}: ${spell(columns.value[0], null, 3)}`] }
    }
  }
  return best.lines
}

function nearestPoint({ marks, x, y }, [across, up]) {
  let best = { distance: REACH }
  for (const mark of marks.filter(
    ({ shape, columns }) => columns.x && columns.y && shape !== "draw",
  )) {
    // A mean is preferred to the many dots and draws around it.
    const handicap = mark.shape === "line" || mark.shape === "dots" ? 0 : REACH - 6
    mark.columns.x.forEach((value, place) => {
      const distance =
        handicap + Math.hypot(x.scale(value) - across, y.scale(mark.columns.y[place]) - up)
      if (distance < best.distance) best = { distance, mark, place }
    })
  }
  return best
}

// The ends of the band about a mean, or of the interval about a dot.
function intervalOf(marks, { shape, colour, columns }, place) {
  const [wanted, along] = { line: ["band", "x"], dots: ["spans", "y"] }[shape] ?? []
  const isOwn = (mark) =>
    mark.shape === wanted &&
    mark.colour === colour &&
    mark.columns[along][place] === columns[along][place]
  const { lower, upper } = marks.find(isOwn)?.columns ?? {}
  return lower?.some(Boolean)
    ? ` (${spell(lower[place], null, 3)} to ${spell(upper[place], null, 3)})`
    : ""
}

function describe(facet, pointer) {
  const { marks, x, y } = facet
  if (!facet.has_axes) return describeEdge(facet, pointer)
  const image = marks.find((mark) => mark.colours)
  if (image) {
    const across = x.scale.invert(pointer[0])
    const up = y.scale.invert(pointer[1])
    return [
      `${spell(across, x)}, ${spell(up, y)}`,
      `${image.label}: ${spell(cellAt(image.columns, across, up), null, 3)}`,
    ]
  }
  const { mark, place } = nearestPoint(facet, pointer)
  if (!mark) return []
  const height = y.ticks ? "" : `: ${spell(mark.columns.y[place], y, 3)}`
  return [
    mark.label,
    `${spell(mark.columns.x[place], x)}${height}${intervalOf(marks, mark, place)}`,
  ]
}

// It stays within the chart, and so covers no control.
function placeTip(tip, [across, up], surface) {
  const sideways = across > surface.clientWidth / 2 ? "calc(-100% - 12px)" : "12px"
  const upwards = up > surface.clientHeight / 2 ? "-100%" : 0
  tip.style.cssText = `left: ${across}px; top: ${up}px; translate: ${sideways} ${upwards}`
}

// The first click of a double click must not count, so each waits for a second.
function singleClicks(report) {
  let waiting = null
  return (pointer, click) => {
    const isSecond =
      waiting &&
      Math.hypot(waiting.pointer[0] - pointer[0], waiting.pointer[1] - pointer[1]) < LEAST_DRAG
    if (isSecond) return clearTimeout(waiting.timer)
    const own = { pointer, timer: setTimeout(() => report(click), DOUBLE_CLICK_MILLISECONDS) }
    waiting = own
    setTimeout(() => {
      if (waiting === own) waiting = null
    }, DOUBLE_CLICK_MILLISECONDS)
  }
}

export function followPointer(surface, view, report) {
  const tip = surface.appendChild(element("div", "tip"))
  const selection = surface.appendChild(element("div", "selection"))
  const clicked = singleClicks(report)
  let start = null
  let sketch = null
  const pointerOf = (event) => {
    const { x, y } = surface.getBoundingClientRect()
    return [event.clientX - x, event.clientY - y]
  }
  const dragged = (event) => {
    const { left, right, top, bottom } = start.facet.box
    const [across, up] = pointerOf(event)
    const ends = [Math.min(Math.max(across, left), right), Math.min(Math.max(up, top), bottom)]
    return [0, 1].map((axis) =>
      [start.pointer[axis], ends[axis]].sort((first, second) => first - second),
    )
  }
  const rest = () => {
    tip.hidden = true
    selection.hidden = true
    start = null
    sketch?.cancel()
    sketch = null
  }
  rest()
  surface.onpointerleave = rest
  surface.onpointercancel = rest
  surface.onpointerdown = (event) => {
    const pointer = pointerOf(event)
    const facet = facetAt(view.chart, pointer)
    start = facet?.has_axes && event.button === 0 ? { pointer, facet } : null
    sketch = start && startSketch(facet, pointer, selection, report)
    if (start) surface.setPointerCapture(event.pointerId)
  }
  surface.onpointermove = (event) => {
    const pointer = pointerOf(event)
    const facet = facetAt(view.chart, pointer)
    tip.textContent = facet && !start ? describe(facet, pointer).join("\n") : ""
    tip.hidden = !tip.textContent
    placeTip(tip, pointer, surface)
    if (sketch) return sketch.move(pointer)
    if (!start) return
    const [[left, right], [top, bottom]] = dragged(event)
    selection.hidden = false
    selection.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`
  }
  surface.onpointerup = (event) => {
    if (sketch) {
      sketch.end(pointerOf(event))
      sketch = null
      return rest()
    }
    if (!start) return
    const { facet, pointer } = start
    const { x, y, output } = facet
    const [across, up] = dragged(event)
    const lengths = [across, up].map(([low, high]) => high - low)
    rest()
    if (Math.min(...lengths) > LEAST_DRAG) {
      zoomInto(facet, across.map(x.scale.invert), up.map(y.scale.invert).reverse())
      view.redrawAll()
    } else if (Math.max(...lengths) <= LEAST_DRAG && output !== null) {
      clicked(pointer, { output, x: x.scale.invert(pointer[0]), y: y.scale.invert(pointer[1]) })
    }
  }
  surface.ondblclick = () => {
    view.chart.facets.forEach(zoomOut)
    view.redrawAll()
  }
}
