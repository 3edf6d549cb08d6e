// The component: a view for each chart or table, kept by name, so that new numbers only repaint.

const element = (tag, className) => Object.assign(document.createElement(tag), { className })

class PartView {
  constructor(name, model) {
    Object.assign(this, { model, element: element("section", `part part-${name}`) })
    const parts = [element("h2", "heading"), element("div", "canvas"), element("div", "below")]
    ;[this.heading, this.canvas, this.below] = parts
    this.element.append(...parts)
  }

  show(part) {
    this.chart = this.element.chart = part.facets && part
    this.heading.textContent = part.heading ?? ""
    if (this.text !== part.below) this.below.innerHTML = this.text = part.below
    this.draw()
  }

  newPlot() {
    const range = () => new models.Range1d({ start: 0, end: 1 })
    const clear = { background_fill_color: null, border_fill_color: null, outline_line_color: null }
    const ranges = { x_range: range(), y_range: range() }
    const plot = new models.Plot({ ...ranges, ...clear, min_border: 0, toolbar_location: null })
    this.sources = {}
    for (const [name, [glyph, ...columns]] of Object.entries(LAYERS)) {
      const fields = Object.fromEntries(columns.map((field) => [field, { field }]))
      const fixed = { Text: { text_font: FONT, text_baseline: "middle" } }
      const data = Object.fromEntries(columns.map((field) => [field, []]))
      this.sources[name] = new models.ColumnDataSource({ name: `${this.chart.name}-${name}`, data })
      const drawn = new models[glyph]({ ...fields, ...fixed[glyph] })
      plot.add_renderers(new models.GlyphRenderer({ data_source: this.sources[name], glyph: drawn }))
    }
    const surface = element("div", "surface"), host = element("div", "")
    followPointer(surface, this, (click) => this.model.send_msg(click))
    this.canvas.append(host, surface)
    this.canvas.role = "img"
    this.document = new (Bokeh.require("document/document").Document)()
    this.document.add_root(plot)
    this.embedded = Promise.resolve().then(() => Bokeh.embed.add_document_standalone(this.document, host))
    return plot
  }

  draw() {
    const { chart } = this, width = this.element.clientWidth
    if (!chart || !width) return
    const height = layOut(chart, width), plot = (this.plot ??= this.newPlot())
    this.canvas.style.height = `${height}px`
    this.canvas.ariaLabel = chart.title
    plot.setv({ width, height: Math.max(height, 1) })
    plot.x_range.setv({ start: 0, end: width })
    plot.y_range.setv({ start: Math.max(height, 1), end: 0 })
    const layers = new Layers(this.model.mark_styles, this.model.is_dark ? "#F2F4F7" : "#16191E")
    for (const facet of chart.facets) {
      layers.addFrame(facet)
      for (const mark of facet.marks) layers.addMark(mark, facet)
    }
    for (const [name, [, ...columns]] of Object.entries(LAYERS)) {
      const rows = layers.rows[name], source = this.sources[name]
      // Most frames change only the lines and the areas, and the others are dear to set up.
      const stamp = ["lines", "areas", "images"].includes(name) && rows.length ? NaN : rows.join()
      if (stamp === source.stamp) continue
      source.stamp = stamp
      source.data = Object.fromEntries(columns.map((field, at) => [field, rows.map((row) => row[at])]))
    }
  }

  async remove() {
    this.element.remove()
    if (!this.plot) return
    for (const view of [...(await this.embedded)]) view.remove()
    Bokeh.documents.splice(Bokeh.documents.indexOf(this.document), 1)
  }
}

export function render({ model }) {
  const all = element("div", "parts"), views = new Map()
  const show = () => {
    const { parts, numbers: encoded } = JSON.parse(model.picture)
    const text = atob(encoded), bytes = new Uint8Array(text.length), numbers = new Float64Array(bytes.buffer)
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
    for (const mark of parts.flatMap((part) => part.facets ?? []).flatMap((facet) => facet.marks))
      for (const [name, place] of Object.entries(mark.columns)) mark.columns[name] = numbers.subarray(...place)
    for (const [name, view] of views) if (!parts.some((part) => part.name === name) && views.delete(name)) view.remove()
    parts.forEach((part, place) => {
      if (!views.has(part.name)) views.set(part.name, new PartView(part.name, model))
      const view = views.get(part.name)
      if (all.children[place] !== view.element) all.insertBefore(view.element, all.children[place] ?? null)
      view.show(part)
    })
  }
  let width = 0
  const redraw = () => views.forEach((view) => view.draw())
  const resizing = new ResizeObserver(() => {
    if (width !== (width = all.clientWidth)) requestAnimationFrame(redraw)
  })
  resizing.observe(all)
  model.on("picture", show)
  model.on("is_dark", redraw)
  model.on("remove", () => {
    resizing.disconnect()
    views.forEach((view) => view.remove())
  })
  show()
  return all
}
