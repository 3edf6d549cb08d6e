// Turn a laid-out chart into the rows of a few glyphs, in pixels, clipped to each facet's box.

import {
  LABEL_SIZE,
  lineHeight,
  magnification,
  magnified,
  spell,
  TICK_SIZE,
  TITLE_SIZE,
  widthOf,
  wrapped,
} from "./chart_text.js"

const MARKERS = { "": "circle", ring: "circle", cross: "x", tick: "dash" }
const IMAGE_SIDE = 96
const MOST_NOTE_LINES = 9
const DIMMED = 0.15 // the opacity of other curves, while one is singled out
const FARTHEST = 1e7 // pixels. A canvas gives up on points beyond, and so does arithmetic.
const LINE_GLYPH = ["MultiLine", "xs", "ys", "line_color", "line_alpha", "line_width", "line_dash"]
const POINT_GLYPH = [
  "Scatter",
  "x",
  "y",
  "size",
  "marker",
  "angle",
  "fill_color",
  "fill_alpha",
  "line_color",
  "line_width",
]
// From the back to the front: each layer's glyph, and the columns that it takes.
export const LAYERS = {
  images: ["ImageRGBA", "image", "x", "y", "dw", "dh"],
  grid: LINE_GLYPH,
  areas: ["Patches", "xs", "ys", "fill_color", "fill_alpha", "line_color"],
  specks: POINT_GLYPH,
  lines: LINE_GLYPH,
  points: POINT_GLYPH,
  texts: [
    "Text",
    "x",
    "y",
    "text",
    "text_color",
    "text_font_size",
    "text_font_style",
    "text_align",
    "angle",
    "background_fill_color",
  ],
}

export const nearby = (pixel) => Math.max(-FARTHEST, Math.min(pixel, FARTHEST))

// The points that a pen passes through, as in Mark.outline. Each stroke is one list.
function strokesOf({ shape, columns: { x, y, lower, upper } }, kind) {
  const pairs = (xs, ys) => Array.from(xs, (across, place) => [across, ys[place]])
  if (!lower) return [pairs(x, y)]
  if (kind === "area") return [[...pairs(x, lower), ...pairs(x, upper).reverse()]]
  const end = (place, value) => (shape === "whiskers" ? [x[place], value] : [value, y[place]])
  return Array.from(lower, (low, place) => [end(place, low), end(place, upper[place])])
}

// Sutherland and Hodgman's method. Where a line leaves the box, NaN lifts the pen.
function clipped(whole, { left, right, top, bottom }, isClosed) {
  let points = whole
  const sides = [
    [0, left, 1],
    [0, right, -1],
    [1, top, 1],
    [1, bottom, -1],
  ]
  for (const [axis, limit, sign] of sides) {
    const depth = (point) => sign * (point[axis] - limit)
    if (!points.some((point) => depth(point) < 0)) continue
    points = points.flatMap((point, place, all) => {
      const before = place || isClosed ? all.at(place - 1) : point
      const share = depth(before) / (depth(before) - depth(point))
      const crossing = [0, 1].map((way) => before[way] + share * (point[way] - before[way]))
      const outside = isClosed ? [] : [[NaN, NaN]]
      const kept = depth(point) < 0 ? outside : [point]
      return depth(before) * depth(point) < 0 ? [crossing, ...kept] : kept
    })
  }
  return [0, 1].map((axis) => Float32Array.from(points, (point) => point[axis]))
}

// The cell of an image that lies nearest to a place in the data's units.
export function cellAt({ x, y, value }, across, up) {
  const side = Math.round(Math.sqrt(x.length))
  const step = (values, place) => {
    const share = (place - values[0]) / (values.at(-1) - values[0])
    return Math.min(side - 1, Math.max(0, Math.round(share * (side - 1))))
  }
  return value[step(y, up) * side + step(x, across)]
}

// Rows run downwards. `shareAt` gives each pixel's place along the colours, from 0 to 1.
function imageOf(colours, width, height, shareAt) {
  const channels = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)))
  const bytes = new Uint8ClampedArray(4 * width * height).fill(255)
  for (let pixel = 0; pixel < width * height; pixel++) {
    const share = shareAt(
      ((pixel % width) + 0.5) / width,
      (Math.floor(pixel / width) + 0.5) / height,
    )
    const place = Math.min(Math.max(share, 0), 0.9999) * (channels.length - 1) || 0
    const [low, high] = channels.slice(place)
    for (let at = 0; at < 3; at++)
      bytes[4 * pixel + at] = low[at] + (place % 1) * (high[at] - low[at])
  }
  const { ndarray } = Bokeh.require("core/util/ndarray")
  return ndarray(new Uint32Array(bytes.buffer), { dtype: "uint32", shape: [height, width] })
}

export class Layers {
  // `singled` is the colour of the curves that are singled out, if any are.
  constructor(ink, paper, singled) {
    Object.assign(this, { ink, singled, ground: `${paper}D8`, muted: `${ink}C0` })
    this.names = [] // where those of curves have been written
    this.rows = Object.fromEntries(Object.keys(LAYERS).map((name) => [name, []]))
  }

  write(x, y, text, style = {}) {
    const {
      size = TICK_SIZE,
      weight = "normal",
      align = "center",
      angle = 0,
      colour = this.muted,
      ground = null,
    } = style
    if (text)
      this.rows.texts.push([
        x,
        y,
        text,
        colour,
        `${magnified(size)}px`,
        weight,
        align,
        angle,
        ground,
      ])
  }

  // About a middle line, or along the other axis if they are turned.
  writeLines(x, y, lines, gap, style = {}) {
    lines.forEach((line, place) => {
      const shift = gap * (place - (lines.length - 1) / 2)
      this.write(style.angle ? x + shift : x, style.angle ? y : y + shift, line, style)
    })
  }

  addTitle({ box: { left, top }, titles, subtitles, indent }) {
    const middleOf = (count, below) => top - 2 - lineHeight() * (below + count / 2)
    const plain = { size: LABEL_SIZE, align: "left" }
    const strong = subtitles.length ? { size: TITLE_SIZE, weight: "bold" } : {}
    const titleAt = middleOf(titles.length, indent ? 0 : subtitles.length)
    this.writeLines(left, titleAt, titles, lineHeight(), { ...plain, ...strong, colour: this.ink })
    this.writeLines(left + indent, middleOf(subtitles.length, 0), subtitles, lineHeight(), plain)
  }

  addFrame(facet) {
    const {
      box: { left, right, top, bottom, edge },
      x,
      y,
    } = facet
    const line = lineHeight()
    const middle = (left + right) / 2
    const note = wrapped(facet.note, 0.9 * (right - left), LABEL_SIZE, MOST_NOTE_LINES)
    this.addTitle(facet)
    this.writeLines(middle, (top + bottom) / 2, note, line, {
      size: LABEL_SIZE,
      ground: this.ground,
    })
    if (facet.is_blank || !facet.has_axes) return
    const rule = (xs, ys, alpha = 0.1) => this.rows.grid.push([xs, ys, this.ink, alpha, 1, "solid"])
    const crisp = (pixel) => Math.round(pixel) + 0.5
    rule([left, right], [bottom + 0.5, bottom + 0.5], 0.35)
    let free = -Infinity // from where the next tick's text has room
    for (const [value, text] of x.shown) {
      const across = crisp(x.scale(value))
      const half = widthOf(text) / 2
      if (!(x.ticks && y.ticks && !x.is_log)) rule([across, across], [top, bottom])
      if (!facet.has_x_axis || across - half < free) continue
      this.write(Math.min(across, right + 10 - half), bottom + (2 * line) / 3, text)
      free = across + half + 4
    }
    for (const [value] of y.ticks ? [] : y.shown)
      rule([left, right], Array(2).fill(crisp(y.scale(value))))
    for (const [value, lines] of y.texts) {
      this.writeLines(left - 5, crisp(y.scale(value)), lines, magnified(12), { align: "right" })
    }
    const label = { size: LABEL_SIZE, colour: this.ink }
    this.writeLines(middle, bottom + 2 + line * (1 + x.lines.length / 2), x.lines, line, label)
    const turned = { ...label, angle: Math.PI / 2 }
    this.writeLines(
      edge + 3 + (line * y.lines.length) / 2,
      (top + bottom) / 2,
      y.lines,
      line,
      turned,
    )
  }

  addMark(mark, facet) {
    const [kind, size, opacity, pattern] = mark.style
    const { box, x, y } = facet
    if (mark.shape === "draw") return // these move, on a canvas of their own
    if (kind === "image") return this.addImage(mark, facet)
    const colour = mark.colour === "ink" ? this.ink : mark.colour
    const alpha = this.singled && mark.colour !== this.singled ? DIMMED * opacity : opacity
    for (const stroke of strokesOf(mark, kind)) {
      const points = stroke.map(([across, up]) => [nearby(x.scale(across)), nearby(y.scale(up))])
      if (kind === "line") {
        const width = size * magnification.factor
        this.rows.lines.push([
          ...clipped(points, box, false),
          colour,
          alpha,
          width,
          pattern || "solid",
        ])
      } else if (kind === "area") {
        this.rows.areas.push([...clipped(points, box, true), colour, alpha, null])
      } else this.addPoints(points, mark, facet, colour, alpha)
    }
  }

  addPoints(points, mark, facet, colour, alpha) {
    const [kind, , , pattern] = mark.style
    const { left, right, top, bottom } = facet.box
    points.forEach(([across, up], place) => {
      if (!(left <= across && across <= right && top <= up && up <= bottom)) return
      if (kind === "cells") this.addCell(across, up, mark.columns.value[place], colour, facet)
      else if (kind === "text") this.addName(across, up, mark, facet, colour)
      else {
        const angle = pattern === "tick" ? Math.PI / 2 : 0
        const paint = pattern ? [0, colour, 1.7] : [alpha, null, 0]
        const layer = mark.shape === "specks" ? this.rows.specks : this.rows.points
        const diameter = mark.columns.size[place] * magnification.factor
        layer.push([across, up, diameter, MARKERS[pattern], angle, colour, ...paint])
      }
    })
  }

  // A name that would cover an earlier one moves down, out of its way.
  addName(across, up, { label, style: [, size, , align] }, { box }, colour) {
    const lines = wrapped(label, 0.38 * (box.right - box.left), size)
    const gap = magnified(12)
    const reach = widthOf(lines[0] ?? "", size) / 2 + 3
    let middle = up - (gap / 2) * (lines.length - 1)
    if (align === "center") {
      const covers = (other) =>
        Math.abs(other.across - across) < other.reach + reach &&
        Math.abs(other.middle - middle) < 1.1 * gap
      while (this.names.some(covers)) middle += gap / 2
      this.names.push({ across, middle, reach })
    }
    this.writeLines(across, middle, lines, gap, { size, align, colour, ground: this.ground })
  }

  addCell(across, up, value, colour, { box, x, y }) {
    const [wide, high] = [x, y].map(({ scale }) => 0.47 * Math.abs(scale(1) - scale(0)))
    const signs = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ]
    const corners = signs.map(([sideways, upwards]) => [
      across + sideways * wide,
      up + upwards * high,
    ])
    this.rows.areas.push([...clipped(corners, box, true), colour, 0.08 + 0.55 * value, null])
    const size = Math.min(14, Math.min(0.7 * wide, 1.6 * high) / magnification.factor)
    this.write(across, up, `${Math.round(100 * value)}%`, { size, colour: this.ink })
  }

  addImage({ columns, colours, limits: [low, high] }, { box: { left, right, top, bottom }, x, y }) {
    const wide = right - left
    const tall = bottom - top
    const shareAt = (across, down) => {
      const value = cellAt(
        columns,
        x.scale.invert(left + across * wide),
        y.scale.invert(top + down * tall),
      )
      return (value - low) / (high - low)
    }
    this.rows.images.push([
      imageOf(colours, IMAGE_SIDE, IMAGE_SIDE, shareAt),
      left,
      top,
      wide,
      tall,
    ])
    this.rows.images.push([
      imageOf(colours, 1, IMAGE_SIDE, (_, down) => 1 - down),
      right + 5,
      top,
      8,
      tall,
    ])
    this.write(right + 16, top + 5, spell(high, null, 3), { align: "left" })
    this.write(right + 16, bottom - 5, spell(low, null, 3), { align: "left" })
  }
}
