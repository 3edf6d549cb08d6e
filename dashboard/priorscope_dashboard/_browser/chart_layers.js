// Turn a laid-out chart into the rows of a few glyphs, in pixels, clipped to each facet's box.

const MARKERS = { "": "circle", ring: "circle", cross: "x", tick: "dash" }
const IMAGE_SIDE = 96
const LINE_GLYPH = ["MultiLine", "xs", "ys", "line_color", "line_alpha", "line_width", "line_dash"]
const POINT_GLYPH = ["Scatter", "x", "y", "size", "marker", "angle", "fill_color", "fill_alpha", "line_color", "line_width"]
// From the back to the front: each layer's glyph, and the columns that it takes.
const LAYERS = {
  images: ["ImageRGBA", "image", "x", "y", "dw", "dh"],
  grid: LINE_GLYPH,
  areas: ["Patches", "xs", "ys", "fill_color", "fill_alpha", "line_color"],
  specks: POINT_GLYPH,
  lines: LINE_GLYPH,
  points: POINT_GLYPH,
  texts: ["Text", "x", "y", "text", "text_color", "text_font_size", "text_align", "angle", "background_fill_color"],
}

// The points that a pen passes through, as in Mark.outline. Each stroke is one list.
function strokesOf({ shape, columns: { x, y, lower, upper } }, kind) {
  const pairs = (xs, ys) => Array.from(xs, (each, at) => [each, ys[at]])
  if (!lower) return [pairs(x, y)]
  if (kind === "area") return [[...pairs(x, lower), ...pairs(x, upper).reverse()]]
  const end = (at, value) => (shape === "whiskers" ? [x[at], value] : [value, y[at]])
  return Array.from(lower, (low, at) => [end(at, low), end(at, upper[at])])
}

// Sutherland and Hodgman's method. Where a line leaves the box, NaN lifts the pen.
function clipped(points, { left, right, top, bottom }, isClosed) {
  for (const [axis, limit, sign] of [[0, left, 1], [0, right, -1], [1, top, 1], [1, bottom, -1]]) {
    const depth = (point) => sign * (point[axis] - limit)
    if (!points.some((point) => depth(point) < 0)) continue
    points = points.flatMap((point, at, all) => {
      const before = at || isClosed ? all.at(at - 1) : point
      const share = depth(before) / (depth(before) - depth(point))
      const crossing = [0, 1].map((each) => before[each] + share * (point[each] - before[each]))
      const kept = depth(point) < 0 ? (isClosed ? [] : [[NaN, NaN]]) : [point]
      return depth(before) * depth(point) < 0 ? [crossing, ...kept] : kept
    })
  }
  return [0, 1].map((axis) => Float32Array.from(points, (point) => point[axis]))
}

// The cell of an image that lies nearest to a place in the data's units.
function cellAt({ x, y, value }, across, up) {
  const side = Math.round(Math.sqrt(x.length))
  const step = (all, at) => Math.min(side - 1, Math.max(0, Math.round(((at - all[0]) / (all.at(-1) - all[0])) * (side - 1))))
  return value[step(y, up) * side + step(x, across)]
}

// Rows run downwards. `shareAt` gives each pixel's place along the colours, from 0 to 1.
function imageOf(colours, width, height, shareAt) {
  const parts = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)))
  const bytes = new Uint8ClampedArray(4 * width * height).fill(255)
  for (let pixel = 0; pixel < width * height; pixel++) {
    const share = shareAt(((pixel % width) + 0.5) / width, (Math.floor(pixel / width) + 0.5) / height)
    const place = Math.min(Math.max(share, 0), 0.9999) * (parts.length - 1) || 0, [low, high] = parts.slice(place)
    for (let at = 0; at < 3; at++) bytes[4 * pixel + at] = low[at] + (place % 1) * (high[at] - low[at])
  }
  const { ndarray } = Bokeh.require("core/util/ndarray")
  return ndarray(new Uint32Array(bytes.buffer), { dtype: "uint32", shape: [height, width] })
}

class Layers {
  constructor(ink, paper) {
    Object.assign(this, { ink, ground: `${paper}D8`, muted: `${ink}C0` })
    this.rows = Object.fromEntries(Object.keys(LAYERS).map((name) => [name, []]))
  }

  write(x, y, text, { size = 11, align = "center", angle = 0, colour = this.muted, ground = null } = {}) {
    if (text) this.rows.texts.push([x, y, text, colour, `${size}px`, align, angle, ground])
  }

  // About a middle line, or along the other axis if they are turned.
  writeLines(x, y, lines, gap, style = {}) {
    lines.forEach((line, at) => {
      const shift = gap * (at - (lines.length - 1) / 2)
      this.write(style.angle ? x + shift : x, style.angle ? y : y + shift, line, style)
    })
  }

  addFrame(facet) {
    const { box: { left, right, top, bottom, edge }, x, y, titles } = facet, middle = (left + right) / 2
    const strong = { size: 12, colour: this.ink }
    this.writeLines(left, top - 2 - (LINE * titles.length) / 2, titles, LINE, { ...strong, align: "left" })
    this.writeLines(middle, (top + bottom) / 2, wrapped(facet.note, right - left), LINE, { size: 12 })
    if (facet.is_blank || !facet.has_axes) return
    const rule = (xs, ys, alpha = 0.1) => this.rows.grid.push([xs, ys, this.ink, alpha, 1, "solid"])
    const crisp = (pixel) => Math.round(pixel) + 0.5
    rule([left, right], [bottom + 0.5, bottom + 0.5], 0.35)
    let free = -Infinity // from where the next tick's text has room
    for (const [value, text] of x.shown) {
      const at = crisp(x.scale(value)), half = widthOf(text) / 2
      if (!(x.ticks && y.ticks && !x.is_log)) rule([at, at], [top, bottom])
      if (!facet.has_x_axis || at - half < free) continue
      this.write(Math.min(at, right + 10 - half), bottom + 10, text)
      free = at + half + 4
    }
    if (!y.ticks) for (const [value] of y.shown) rule([left, right], Array(2).fill(crisp(y.scale(value))))
    for (const [value, lines] of y.texts) this.writeLines(left - 5, crisp(y.scale(value)), lines, 12, { align: "right" })
    this.writeLines(middle, bottom + 17 + (LINE * x.lines.length) / 2, x.lines, LINE, strong)
    this.writeLines(edge + 3 + (LINE * y.lines.length) / 2, (top + bottom) / 2, y.lines, LINE, { ...strong, angle: Math.PI / 2 })
  }

  addMark(mark, facet) {
    const [kind, size, alpha, pattern] = mark.style, { box, x, y } = facet
    const colour = mark.colour === "ink" ? this.ink : mark.colour
    // A canvas gives up on points that lie millions of pixels away, and so does arithmetic.
    const near = (pixel) => Math.max(-1e7, Math.min(pixel, 1e7))
    const placed = (points) => points.map(([across, up]) => [near(x.scale(across)), near(y.scale(up))])
    if (kind === "image") return this.addImage(mark, facet)
    if (kind === "text") {
      const lines = wrapped(mark.label, 0.38 * (box.right - box.left), size), [across, up] = [x.scale(mark.columns.x[0]), y.scale(mark.columns.y[0])]
      return this.writeLines(across, up - 6 * (lines.length - 1), lines, 12, { size, align: pattern, colour, ground: this.ground })
    }
    for (const points of strokesOf(mark, kind).map(placed)) {
      if (kind === "line") this.rows.lines.push([...clipped(points, box, false), colour, alpha, size, pattern || "solid"])
      else if (kind === "area") this.rows.areas.push([...clipped(points, box, true), colour, alpha, null])
      else points.forEach(([across, up], at) => {
        if (!(box.left <= across && across <= box.right && box.top <= up && up <= box.bottom)) return
        if (kind === "cells") return this.addCell(across, up, mark.columns.value[at], colour, facet)
        const angle = pattern === "tick" ? Math.PI / 2 : 0, edge = pattern ? [0, colour, 1.7] : [alpha, null, 0]
        const layer = mark.shape === "specks" ? this.rows.specks : this.rows.points
        layer.push([across, up, mark.columns.size[at], MARKERS[pattern], angle, colour, ...edge])
      })
    }
  }

  addCell(across, up, value, colour, { box, x, y }) {
    const [wide, high] = [x, y].map(({ scale }) => 0.47 * Math.abs(scale(1) - scale(0)))
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([a, b]) => [across + a * wide, up + b * high])
    this.rows.areas.push([...clipped(corners, box, true), colour, 0.08 + 0.55 * value, null])
    this.write(across, up, `${Math.round(100 * value)}%`, { size: Math.min(14, 0.7 * wide, 1.6 * high), colour: this.ink })
  }

  addImage({ columns, colours, limits: [low, high] }, { box: { left, right, top, bottom }, x, y }) {
    const [wide, tall] = [right - left, bottom - top]
    const shareAt = (across, down) =>
      (cellAt(columns, x.scale.invert(left + across * wide), y.scale.invert(top + down * tall)) - low) / (high - low)
    this.rows.images.push([imageOf(colours, IMAGE_SIDE, IMAGE_SIDE, shareAt), left, top, wide, tall])
    this.rows.images.push([imageOf(colours, 1, IMAGE_SIDE, (_, down) => 1 - down), right + 5, top, 8, tall])
    this.write(right + 16, top + 5, spell(high, null, 3), { align: "left" })
    this.write(right + 16, bottom - 5, spell(low, null, 3), { align: "left" })
  }
}
