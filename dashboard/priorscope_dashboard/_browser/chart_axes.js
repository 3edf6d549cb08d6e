// Where each facet lies within its chart, in pixels, and the ticks along its axes.

const USUAL_HEIGHT = 190, LINE = 15, MOST_LINES = 4, DAY = 864e5
const FONT = '"Segoe UI", Roboto, Helvetica, Arial, sans-serif'
const models = Bokeh.Models
const ruler = document.createElement("canvas").getContext("2d")
const tickers = { numbers: new models.BasicTicker(), dates: new models.DatetimeTicker() }

const widths = new Map()

function widthOf(text, size = 11) {
  const key = `${size} ${text}`
  if (widths.size > 5000) widths.clear()
  if (!widths.has(key)) {
    ruler.font = `${size}px ${FONT}`
    widths.set(key, ruler.measureText(text).width)
  }
  return widths.get(key)
}

// The text in lines that fit: broken between words if that will do, and otherwise anywhere.
function wrapped(text, room, size = 12) {
  const fits = (line) => widthOf(line.trim(), size) <= room, lines = []
  if (fits(text)) return text ? [text] : []
  for (const piece of text.split(/(?<=[ _/-])/).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (lines.length && fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece
    else lines.push(piece)
  }
  if (lines.length > MOST_LINES) lines.splice(MOST_LINES - 1, Infinity, `${lines[MOST_LINES - 1].slice(0, -1)}…`)
  return lines.map((line) => line.trim())
}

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
  if (inside.length < 2 && wanted < 6) return ticksOf(axis, wanted + 1) // one tick gives no scale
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

// Gives each facet its box, scales, ticks and lines of text. Returns the height of the whole.
function layOut(chart, width) {
  const { facets, across } = chart
  const cell = width / (facets.length > 1 || chart.runs.length ? across : Math.min(across, 2))
  const most = (some, size) => Math.max(0, ...some.map(size))
  facets.forEach((facet, at) => {
    const { y } = facet, before = facet.column ? facets[at - 1] : null
    y.shown = facet.has_axes ? ticksOf(y, Math.max(2, Math.round(facet.height * 4))) : []
    // Beside the same axis, a plot needs no figures of its own.
    const isShared = before && !before.is_blank && `${[limitsOf(before.y), before.y.shown]}` === `${[limitsOf(y), y.shown]}`
    y.texts = isShared ? [] : y.shown.map(([value, text]) => [value, wrapped(text, 0.45 * cell, 11)])
    const widest = most(y.texts.flatMap(([, lines]) => lines), (line) => widthOf(line))
    // In steps, so that the plots do not shift with every new tick.
    facet.margin = y.texts.length ? 8 * Math.ceil(Math.max(widest, 24) / 8) + 10 : 10
    facet.tall = Math.round(USUAL_HEIGHT * facet.height * (y.ticks ? Math.max(1, 0.6 * most(y.texts, ([, lines]) => lines.length)) : 1))
    y.lines = wrapped(facet.y_label, facet.tall + 10)
  })
  let top = 0
  for (let first = 0; first < facets.length; first += across) {
    const row = facets.slice(first, first + across)
    for (const facet of row) {
      const column = facets.filter((each) => each.column === facet.column), edge = facet.column * cell
      const labels = LINE * most(column, (each) => each.y.lines.length) + 2
      const left = edge + (facet.has_axes ? labels + most(column, (each) => each.margin) : 8)
      const right = edge + cell - (facet.marks.some((mark) => mark.colours) ? 52 : 12)
      const heading = first ? "" : chart.headings[facet.column]
      facet.box = { left, right, edge }
      facet.titles = wrapped([heading, facet.title].filter(Boolean).join(": "), right - left + 8)
      facet.x.lines = facet.has_x_axis ? wrapped(facet.x.label, right - left) : []
    }
    top += 5 + LINE * most(row, (each) => each.titles.length)
    const bottom = top + most(row, (each) => each.tall)
    for (const { box, x, y, has_axes } of row) {
      Object.assign(box, { top, bottom })
      x.scale = scaleOf(x, box.left, box.right)
      y.scale = scaleOf(y, bottom, top)
      x.shown = has_axes ? ticksOf(x, Math.max(x.time ? 2 : 3, Math.round((cell - 45) / (x.time ? 130 : 65)))) : []
    }
    const axes = row.filter((each) => each.has_x_axis && each.has_axes && !each.is_blank)
    top = bottom + 3 + LINE * most(axes, (each) => 1 + each.x.lines.length)
  }
  return top
}
