// One part of a view: a chart or some HTML. A chart is one Bokeh plot, with its facets inside it.

import { Grips } from "./chart_beliefs.js"
import { LAYERS, Layers } from "./chart_layers.js"
import { layOut } from "./chart_layout.js"
import { Motion } from "./chart_motion.js"
import { followPointer } from "./chart_pointer.js"
import { FONT } from "./chart_text.js"
import { hasLeftItsZoom, zoomOut } from "./chart_zooms.js"
import { element, isDark } from "./dom.js"
import { morph } from "./morph.js"

const ALWAYS_CHANGING = ["lines", "areas", "images"]

function newRenderer(name, chartName) {
  const { ColumnDataSource, GlyphRenderer } = Bokeh.Models
  const [glyph, ...columns] = LAYERS[name]
  const fields = Object.fromEntries(columns.map((field) => [field, { field }]))
  const fixed = glyph === "Text" ? { text_font: FONT, text_baseline: "middle" } : {}
  return new GlyphRenderer({
    data_source: new ColumnDataSource({ name: `${chartName}-${name}` }),
    glyph: new Bokeh.Models[glyph]({ ...fields, ...fixed }),
    selection_glyph: null,
    nonselection_glyph: null,
    muted_glyph: null,
  })
}

export class PartView {
  // A zoom is shared with other charts, hence `redrawAll`.
  constructor(name, send, redrawAll) {
    this.send = send
    this.redrawAll = redrawAll
    this.element = element("section", `part part-${name}`)
    this.heading = element("h2", "heading")
    this.canvas = element("div", "canvas")
    this.below = element("div", "below")
    this.grips = new Grips(send)
    this.element.append(this.heading, this.grips.element, this.canvas, this.below)
    this.renderers = {} // by layer, once it has had anything to draw
    this.below.onpointerover = ({ target }) =>
      this.singleOut(target.closest("[data-colour]")?.dataset.colour)
    this.below.onpointerleave = () => this.singleOut(undefined)
  }

  // `stamp` differs whenever anything in the part does.
  show(part, stamp) {
    if (stamp === this.stamp) return
    Object.assign(this, { part, stamp, drawnAs: null })
    this.chart = part.facets && part
    this.element.chart = this.chart
    this.element.style.gridColumn = part.columns
      ? `${part.columns[0] + 1} / span ${part.columns[1]}`
      : "1 / -1"
    this.heading.textContent = part.heading
    morph(this.below, part.html)
  }

  singleOut(colour) {
    if (colour === this.singled) return
    this.singled = colour
    this.draw()
  }

  startPlot() {
    const { Plot, Range1d } = Bokeh.Models
    const clear = { background_fill_color: null, border_fill_color: null, outline_line_color: null }
    const ranges = {
      x_range: new Range1d({ start: 0, end: 1 }),
      y_range: new Range1d({ start: 0, end: 1 }),
    }
    this.plot = new Plot({ ...ranges, ...clear, min_border: 0, toolbar_location: null })
    const host = element("div")
    const moving = element("div", "motion")
    const surface = element("div", "surface")
    host.inert = true
    followPointer(surface, this, (click) => this.send(click))
    this.motion = new Motion(moving)
    this.canvas.append(host, moving, surface)
    this.canvas.role = "img"
    this.document = new (Bokeh.require("document/document").Document)()
    this.document.add_root(this.plot)
    this.embedded = Promise.resolve().then(() =>
      Bokeh.embed.add_document_standalone(this.document, host),
    )
  }

  // `unit` is the height in pixels of a plot whose height is 1.
  drawIfChanged(unit, looks) {
    const now = `${this.element.clientWidth} ${unit} ${looks}`
    if (now === this.drawnAs) return
    Object.assign(this, { unit, drawnAs: now })
    this.draw()
  }

  draw() {
    const { chart } = this
    const width = this.element.clientWidth
    if (!chart || !width) return
    chart.facets.filter(hasLeftItsZoom).forEach(zoomOut)
    const height = Math.max(layOut(chart, width, this.unit), 1)
    if (!this.plot) this.startPlot()
    this.canvas.style.height = `${height}px`
    this.canvas.ariaLabel = chart.title
    this.plot.setv({ width, height })
    this.plot.x_range.setv({ start: 0, end: width })
    this.plot.y_range.setv({ start: height, end: 0 })
    const [ink, paper] = isDark() ? ["#F2F4F7", "#14171C"] : ["#16191E", "#FFFFFF"]
    const layers = new Layers(ink, paper, this.singled)
    for (const facet of chart.facets) {
      layers.addFrame(facet)
      for (const mark of facet.marks) layers.addMark(mark, facet)
    }
    this.fill(layers.rows)
    this.motion.show(chart)
    this.grips.show(chart.facets)
  }

  fill(rowsByLayer) {
    const { renderers } = this
    for (const [name, [, ...columns]] of Object.entries(LAYERS)) {
      const rows = rowsByLayer[name]
      if (rows.length) renderers[name] ??= newRenderer(name, this.chart.name)
      const source = renderers[name]?.data_source
      // Most frames change only the lines and the areas, and the others are dear to set up.
      const stamp = ALWAYS_CHANGING.includes(name) && rows.length ? NaN : rows.join()
      if (!source || stamp === source.stamp) continue
      source.stamp = stamp
      source.data = Object.fromEntries(
        columns.map((field, place) => [field, rows.map((row) => row[place])]),
      )
    }
    const inOrder = Object.keys(LAYERS).flatMap((name) => renderers[name] ?? [])
    if (inOrder.length !== this.plot.renderers.length) this.plot.renderers = inOrder
  }

  async remove() {
    this.element.remove()
    if (!this.plot) return
    this.motion.stop()
    for (const view of [...(await this.embedded)]) view.remove()
    Bokeh.documents.splice(Bokeh.documents.indexOf(this.document), 1)
  }
}
