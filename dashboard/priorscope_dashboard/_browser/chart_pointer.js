// Hovering gives values, a drag zooms, a double click resets, and a single click is reported.

const LEAST_DRAG = 6, REACH = 30, DOUBLE_CLICK_MILLISECONDS = 400

function facetAt(chart, [across, up]) {
  const holds = ({ left, right, top, bottom }) => left <= across && across <= right && top <= up && up <= bottom
  return chart.facets.find((facet) => !facet.is_blank && holds(facet.box))
}

// The weight of the nearest edge in a diagram.
function describeEdge(marks, x, y, [across, up]) {
  const distances = marks.filter(({ shape }) => shape === "edge").map(({ label, columns }) => {
    const share = (x.scale.invert(across) - columns.x[0]) / (columns.x.at(-1) - columns.x[0])
    const height = y.scale(columns.y[0] + share * (columns.y.at(-1) - columns.y[0]))
    return [0 <= share && share <= 1 ? Math.abs(height - up) : REACH, `${label}: ${spell(columns.value[0], null, 3)}`]
  })
  return distances.sort(([a], [b]) => a - b).slice(0, 1).filter(([distance]) => distance < 10).map(([, text]) => text)
}

// The nearest point of a line or of some dots, with any band about it. Failing that, an image's value.
function describe({ marks, x, y, has_axes }, [across, up]) {
  if (!has_axes) return describeEdge(marks, x, y, [across, up])
  let best = { distance: REACH }
  for (const mark of marks.filter(({ columns, colours }) => columns.x && columns.y && !colours)) {
    mark.columns.x.forEach((value, at) => {
      const distance = Math.hypot(x.scale(value) - across, y.scale(mark.columns.y[at]) - up)
      // A mean is preferred to the many dots and draws around it.
      const handicap = mark.shape === "line" || mark.shape === "dots" ? 0 : REACH - 6
      if (distance + handicap < best.distance) best = { distance: distance + handicap, mark, at }
    })
  }
  const image = marks.find((mark) => mark.colours)
  if (image) {
    const place = [x.scale.invert(across), y.scale.invert(up)]
    return [`${spell(place[0], x)}, ${spell(place[1], y)}`, `${image.label}: ${spell(cellAt(image.columns, ...place), null, 3)}`]
  }
  if (!best.mark) return []
  const { mark: { label, colour, columns }, at } = best
  const band = marks.find((each) => each.shape === "band" && each.colour === colour && each.columns.x.length === columns.x.length)
  const range = band && best.mark.shape === "line" && band.columns.lower.some(Boolean) ? ["lower", "upper"].map((end) => spell(band.columns[end][at], null, 3)) : null
  const height = y.ticks ? "" : `: ${spell(columns.y[at], y, 3)}`
  return [label, `${spell(columns.x[at], x)}${height}${range ? ` (${range.join(" to ")})` : ""}`]
}

function followPointer(surface, view, report) {
  const [tip, selection] = ["tip", "selection"].map((className) =>
    surface.appendChild(Object.assign(document.createElement("div"), { className, hidden: true })))
  const placeOf = (event) => {
    const { x, y } = surface.getBoundingClientRect()
    return [event.clientX - x, event.clientY - y]
  }
  let start = null, waiting = null
  const dragged = (event) => {
    const { left, right, top, bottom } = start.facet.box, [across, up] = placeOf(event)
    const ends = [Math.min(Math.max(across, left), right), Math.min(Math.max(up, top), bottom)]
    return [0, 1].map((axis) => [start.place[axis], ends[axis]].sort((a, b) => a - b))
  }
  surface.onpointerdown = (event) => {
    const place = placeOf(event), facet = facetAt(view.chart, place)
    start = facet?.has_axes && event.button === 0 ? { place, facet } : null
    if (start) surface.setPointerCapture(event.pointerId)
  }
  surface.onpointermove = (event) => {
    const place = placeOf(event), facet = facetAt(view.chart, place)
    tip.textContent = facet && !start ? describe(facet, place).join("\n") : ""
    tip.hidden = !tip.textContent
    const isRight = place[0] > surface.clientWidth / 2
    const isLow = place[1] > surface.clientHeight / 2 // it stays within the chart, so covers no control
    tip.style.cssText = `left: ${place[0]}px; top: ${place[1]}px; translate: ${isRight ? "calc(-100% - 12px)" : "12px"} ${isLow ? "-100%" : 0}`
    if (!start) return
    const [[left, right], [top, bottom]] = dragged(event)
    selection.hidden = false
    selection.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`
  }
  surface.onpointerleave = surface.onpointercancel = () => {
    tip.hidden = selection.hidden = true
    start = null
  }
  surface.onpointerup = (event) => {
    if (!start) return
    const { facet, place } = start, { x, y, output } = facet, [across, up] = dragged(event)
    const lengths = [across, up].map(([low, high]) => high - low)
    surface.onpointerleave()
    if (Math.min(...lengths) > LEAST_DRAG) {
      zoomInto(facet, across.map(x.scale.invert), up.map(y.scale.invert).reverse())
      view.draw()
    } else if (Math.max(...lengths) <= LEAST_DRAG && output !== null) {
      // The first click of a double click must not count, so each waits for a second.
      if (waiting && Math.hypot(waiting.place[0] - place[0], waiting.place[1] - place[1]) < LEAST_DRAG) return clearTimeout(waiting.timer)
      const click = { output, x: x.scale.invert(place[0]), y: y.scale.invert(place[1]) }
      const own = (waiting = { place, timer: setTimeout(() => report(click), DOUBLE_CLICK_MILLISECONDS) })
      setTimeout(() => waiting === own && (waiting = null), DOUBLE_CLICK_MILLISECONDS)
    }
  }
  surface.ondblclick = () => {
    view.chart.facets.forEach(zoomOut)
    view.draw()
  }
}
