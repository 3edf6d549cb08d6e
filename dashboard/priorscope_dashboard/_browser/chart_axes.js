// Where each facet lies within its chart, in pixels, and the ticks along its axes.

const USUAL_HEIGHT = 190, LINE = 16, DAY = 864e5
const FONT = 'Roboto, "Helvetica Neue", Arial, sans-serif'
const models = Bokeh.Models
const zooms = new Map() // the limits that the user has chosen, by an axis's `zoom`
const ruler = document.createElement("canvas").getContext("2d")
const tickers = { numbers: new models.BasicTicker(), dates: new models.DatetimeTicker() }

function widthOf(text, size = 11) {
  ruler.font = `${size}px ${FONT}`
  return ruler.measureText(text).width
}

function fitted(text, room, size = 11) {
  let kept = text.length
  while (kept > 1 && widthOf(text.slice(0, kept), size) > room) kept -= Math.ceil(kept / 20)
  return kept < text.length ? `${text.slice(0, kept - 1)}…` : text
}

const limitsOf = (axis) => zooms.get(axis.zoom) ?? axis.limits
const isoOf = (day) => new Date(Math.round(day * DAY)).toISOString()

function spell(value, axis, figures = 4) {
  if (axis?.time) return isoOf(value).slice(axis.is_clock ? 11 : 0, 16).replace("T", " ")
  const rounded = Number(value.toPrecision(figures)), size = Math.abs(rounded)
  const text = size >= 1e7 || (size && size < 1e-4) ? rounded.toExponential() : String(rounded)
  return text.replace("e+", "e").replace(/^-/, "−")
}

// As [value, text], about `wanted` of them.
function ticksOf(axis, wanted) {
  const [low, high] = limitsOf(axis), isInside = (value) => low <= value && value <= high
  if (axis.ticks) return axis.ticks.filter(([value]) => isInside(value))
  const [ticker, unit] = axis.time ? [tickers.dates, DAY] : [tickers.numbers, 1]
  const all = ticker.get_ticks_no_defaults(low * unit, high * unit, 0, wanted).major
  const inside = all.map((each) => each / unit).filter(isInside)
  const values = inside.filter((_, at) => at % Math.ceil(inside.length / (wanted + 2)) === 0)
  if (!axis.time) {
    const inThousands = values.every((each) => each % 1000 === 0) && values.some((each) => Math.abs(each) >= 1e4)
    const short = (each) => inThousands && each && Math.abs(each) < 1e6
    return values.map((each) => [each, short(each) ? `${spell(each / 1000)}k` : spell(each, null, 12)])
  }
  const allEndIn = (ending) => values.every((day) => isoOf(day).endsWith(`${ending}.000Z`))
  const end = 19 - (["-01-01T00:00:00", "-01T00:00:00", "T00:00:00", ":00"].find(allEndIn) ?? "").length
  const [from, to] = axis.is_clock ? [11, Math.max(end, 16)] : [0, end]
  return values.map((day) => [day, isoOf(day).slice(from, to).replace("T", " ")])
}

// From an axis's values to the pixels between two edges, and back.
function scaleOf(axis, start, end) {
  const [warp, unwarp] = axis.is_log ? [Math.log, Math.exp] : [Number, Number]
  const [low, high] = limitsOf(axis).map((each) => warp(each))
  const scale = (value) => start + ((warp(value) - low) / (high - low)) * (end - start)
  scale.invert = (pixel) => unwarp(low + ((pixel - start) / (end - start)) * (high - low))
  return scale
}

// Gives each facet its box, scales and ticks. Returns the height of the whole.
function layOut(chart, width) {
  const { facets } = chart
  const cell = width / (facets.length > 1 ? chart.columns : Math.min(chart.columns, 2))
  for (const facet of facets) {
    facet.y.shown = ticksOf(facet.y, Math.max(2, Math.round(facet.height * 4)))
    const widest = Math.max(0, ...facet.y.shown.map(([, text]) => widthOf(text)))
    // In steps, so that the plots do not shift with every new tick.
    facet.margin = Math.min(8 * Math.ceil(Math.max(widest, 24) / 8) + 10, 0.42 * cell)
  }
  let top = 0
  for (let first = 0; first < facets.length; first += chart.columns) {
    const row = facets.slice(first, first + chart.columns)
    top += row.some((each) => each.title) ? LINE + 3 : 5
    const bottom = top + Math.round(USUAL_HEIGHT * row[0].height)
    for (const facet of row) {
      const column = facets.filter((each) => each.column === facet.column)
      const label = column.some((each) => each.y_label) ? LINE + 2 : 0
      const left = facet.column * cell + label + Math.max(...column.map((each) => each.margin))
      const hasKey = facet.marks.some((mark) => mark.colours)
      const right = (facet.column + 1) * cell - (hasKey ? 52 : 12)
      facet.box = { left, right, top, bottom, edge: facet.column * cell }
      facet.x.scale = scaleOf(facet.x, left, right)
      facet.y.scale = scaleOf(facet.y, bottom, top)
      facet.x.shown = ticksOf(facet.x, Math.max(2, Math.round((right - left) / (facet.x.time ? 130 : 65))))
    }
    const axes = row.filter((each) => each.has_x_axis && !each.is_blank)
    top = bottom + 3 + (axes.length ? LINE : 0) + (axes.some((each) => each.x.label) ? LINE : 0)
  }
  return top
}
