// Measure, wrap and spell the text in charts. Sizes are as on a laptop, and grow for a projector.

export const FONT = '"Segoe UI", Roboto, Helvetica, Arial, sans-serif'
export const TICK_SIZE = 11
export const LABEL_SIZE = 12
export const TITLE_SIZE = 14 // of a title that has a subtitle
export const DAY = 864e5
const MOST_LINES = 4
const MOST_WIDTHS_KEPT = 5000

export const magnification = { factor: 1 }
export const magnified = (pixels) => Math.round(pixels * magnification.factor)
export const lineHeight = () => magnified(15)

const ruler = document.createElement("canvas").getContext("2d")
const widths = new Map()

export function widthOf(text, size = TICK_SIZE, weight = "normal") {
  const font = `${weight} ${magnified(size)}px ${FONT}`
  const key = font + text
  if (widths.size > MOST_WIDTHS_KEPT) widths.clear()
  if (!widths.has(key)) {
    ruler.font = font
    widths.set(key, ruler.measureText(text).width)
  }
  return widths.get(key)
}

// The text in lines that fit: broken between words if that will do, and otherwise anywhere.
export function wrapped(text, room, size = LABEL_SIZE, mostLines = MOST_LINES) {
  const fits = (line) => widthOf(line.trim(), size) <= room
  if (fits(text)) return text ? [text] : []
  const pieces = text.split(/(?<=[ _/-])/).flatMap((word) => (fits(word) ? [word] : [...word]))
  const lines = []
  for (const piece of pieces) {
    if (lines.length && fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece
    else lines.push(piece)
  }
  if (lines.length > mostLines) {
    lines.splice(mostLines - 1, Infinity, `${lines[mostLines - 1].slice(0, -1)}…`)
  }
  return lines.map((line) => line.trim())
}

export const isoOf = (day) => new Date(Math.round(day * DAY)).toISOString()

export function spell(value, axis, figures = 4) {
  if (axis?.time)
    return isoOf(value)
      .slice(axis.is_clock ? 11 : 0, 16)
      .replace("T", " ")
  const rounded = Number(value.toPrecision(figures))
  const size = Math.abs(rounded)
  const text = size >= 1e7 || (size && size < 1e-4) ? rounded.toExponential() : String(rounded)
  return text.replace("e+", "e").replace(/^-/, "−")
}
