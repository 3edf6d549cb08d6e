// Where each facet lies within its chart, in pixels.

import {
  LABEL_SIZE,
  lineHeight,
  magnified,
  TICK_SIZE,
  TITLE_SIZE,
  widthOf,
  wrapped,
} from "./chart_text.js"
import { ticksOf } from "./chart_ticks.js"
import { limitsOf } from "./chart_zooms.js"

export const USUAL_HEIGHT = 190 // of a plot whose height is 1

const most = (items, sizeOf) => Math.max(0, ...items.map(sizeOf))

// From an axis's values to the pixels between two edges, and back.
function scaleOf(axis, start, end) {
  const [warp, unwarp] = axis.is_log ? [Math.log, Math.exp] : [Number, Number]
  const [low, high] = limitsOf(axis).map((limit) => warp(limit))
  const scale = (value) => start + ((warp(value) - low) / (high - low)) * (end - start)
  scale.invert = (pixel) => unwarp(low + ((pixel - start) / (end - start)) * (high - low))
  return scale
}

export function cellWidth({ facets, across, runs }, width) {
  return width / (facets.length > 1 || runs.length ? across : Math.min(across, 2))
}

export function rowsOf({ facets, across }) {
  const firsts = facets.filter((facet) => facet.column === 0).map((facet) => facet.row * across)
  return firsts.map((first) => facets.slice(first, first + across))
}

function sizeVerticalAxis(facet, before, cell, unit) {
  const { y } = facet
  const wanted = Math.max(2, Math.round((facet.height * unit) / magnified(55)))
  y.shown = facet.has_axes && !facet.is_blank ? ticksOf(y, wanted) : []
  // Beside the same axis, a plot needs no figures of its own.
  const isShared =
    before &&
    !before.is_blank &&
    `${[limitsOf(before.y), before.y.shown]}` === `${[limitsOf(y), y.shown]}`
  y.texts = isShared
    ? []
    : y.shown.map(([value, text]) => [value, wrapped(text, 0.45 * cell, TICK_SIZE)])
  const widest = most(
    y.texts.flatMap(([, lines]) => lines),
    (line) => widthOf(line),
  )
  // In steps, so that the plots do not shift with every new tick.
  facet.margin = y.texts.length ? 8 * Math.ceil(Math.max(widest, magnified(24)) / 8) + 10 : 10
  const linesInRow = y.ticks ? Math.max(1, 0.6 * most(y.texts, ([, lines]) => lines.length)) : 1
  facet.tall = Math.round(unit * facet.height * linesInRow)
  y.lines = wrapped(facet.y_label, facet.tall + 10)
}

// The room is the same whatever the ticks, or new numbers could wrap a title and move the plots.
function breakTitle(facet, heading, room) {
  const title = [heading, facet.title].filter(Boolean).join(": ")
  facet.titles = wrapped(title, room)
  facet.subtitles = []
  facet.indent = 0
  if (!facet.subtitle) return facet.titles.length
  const indent = widthOf(`${title}  `, TITLE_SIZE, "bold")
  if (indent + widthOf(facet.subtitle, LABEL_SIZE) <= room) {
    Object.assign(facet, { indent, subtitles: [facet.subtitle] })
    return 1.2
  }
  facet.subtitles = wrapped(facet.subtitle, room)
  return 0.2 + facet.titles.length + facet.subtitles.length
}

function placeAcross(facet, chart, cell) {
  const column = chart.facets.filter((other) => other.column === facet.column)
  const edge = facet.column * cell
  const labels = lineHeight() * most(column, (other) => other.y.lines.length) + 2
  const left = edge + (facet.has_axes ? labels + most(column, (other) => other.margin) : 8)
  const hasColourBar = facet.marks.some((mark) => mark.colours)
  const right = edge + cell - (hasColourBar ? magnified(52) : 12)
  facet.box = { left, right, edge }
  const room = Math.min(cell - magnified(facet.column ? 14 : 52), right - left + magnified(24))
  facet.titleLines = breakTitle(facet, facet.row ? "" : chart.headings[facet.column], room)
  facet.x.lines = facet.has_x_axis ? wrapped(facet.x.label, right - left) : []
}

// Gives each facet its box, scales, ticks and lines of text. Returns the height of the whole.
// `unit` is the height in pixels of a plot whose height is 1.
export function layOut(chart, width, unit) {
  const cell = cellWidth(chart, width)
  chart.facets.forEach((facet, place) => {
    sizeVerticalAxis(facet, facet.column ? chart.facets[place - 1] : null, cell, unit)
  })
  let top = 0
  for (const row of rowsOf(chart)) {
    for (const facet of row) placeAcross(facet, chart, cell)
    top += 5 + Math.round(lineHeight() * most(row, (facet) => facet.titleLines))
    const bottom = top + most(row, (facet) => facet.tall)
    for (const { box, x, y, has_axes } of row) {
      Object.assign(box, { top, bottom })
      x.scale = scaleOf(x, box.left, box.right)
      y.scale = scaleOf(y, bottom, top)
      const wanted = Math.round((cell - 45) / magnified(x.time ? 130 : 65))
      x.shown = has_axes ? ticksOf(x, Math.max(x.time ? 2 : 3, wanted)) : []
    }
    const hasAxis = (facet) =>
      facet.has_x_axis && facet.has_axes && (facet.x.label || !facet.is_blank)
    top = bottom + 3 + lineHeight() * most(row.filter(hasAxis), (facet) => 1 + facet.x.lines.length)
  }
  return top
}
