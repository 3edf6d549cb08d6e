// A view for each chart or table, kept by name, so that new numbers only repaint.

const element = (tag, className) => Object.assign(document.createElement(tag), { className })

class PartView {
  constructor(name, send) {
    Object.assign(this, { send, element: element("section", `part part-${name}`) })
    const parts = [element("h2", "heading"), element("div", "canvas"), element("div", "below")]
    ;[this.heading, this.canvas, this.below] = parts
    this.element.append(...parts)
  }

  show(part) {
    this.part = part
    this.chart = this.element.chart = part.facets && part
    this.element.style.gridColumn = part.columns ? `${part.columns[0] + 1} / span ${part.columns[1]}` : "1 / -1"
    this.heading.textContent = part.heading
    morph(this.below, part.html)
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
    followPointer(surface, this, (click) => this.send(click))
    this.canvas.append(host, surface)
    this.canvas.role = "img"
    host.inert = true
    this.document = new (Bokeh.require("document/document").Document)()
    this.document.add_root(plot)
    this.embedded = Promise.resolve().then(() => Bokeh.embed.add_document_standalone(this.document, host))
    return plot
  }

  draw() {
    const { chart } = this, width = this.element.clientWidth
    if (!chart || !width) return
    chart.facets.filter(hasLeftItsZoom).forEach(zoomOut)
    const height = layOut(chart, width), plot = (this.plot ??= this.newPlot())
    this.canvas.style.height = `${height}px`
    this.canvas.ariaLabel = chart.title
    plot.setv({ width, height: Math.max(height, 1) })
    plot.x_range.setv({ start: 0, end: width })
    plot.y_range.setv({ start: Math.max(height, 1), end: 0 })
    const layers = new Layers(...(isDark() ? ["#F2F4F7", "#14171C"] : ["#16191E", "#FFFFFF"]))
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

class Charts {
  constructor(element, send) {
    Object.assign(this, { element, send, views: new Map(), width: 0 })
    new ResizeObserver(() => {
      if (this.width !== (this.width = element.clientWidth)) requestAnimationFrame(() => this.redraw())
    }).observe(element)
  }

  redraw() {
    this.views.forEach((view) => view.draw())
  }

  show({ parts, columns }, numbers) {
    const { element, views } = this, counts = {}
    for (const mark of parts.flatMap((part) => part.facets ?? []).flatMap((facet) => facet.marks))
      for (const [name, place] of Object.entries(mark.columns)) mark.columns[name] = numbers.subarray(...place)
    // A part comes once for each row of runs.
    const keyed = new Map(parts.map((part) => [`${part.name} ${(counts[part.name] = (counts[part.name] ?? 0) + 1)}`, part]))
    for (const [key, view] of views) if (!keyed.has(key) && views.delete(key)) view.remove()
    element.style.setProperty("--columns", columns)
    ;[...keyed].forEach(([key, part], place) => {
      if (!views.has(key)) views.set(key, new PartView(part.name, this.send))
      const view = views.get(key)
      if (element.children[place] !== view.element) element.insertBefore(view.element, element.children[place] ?? null)
      view.show(part)
    })
    this.redraw()
  }

  // With the cards above it, as far as there is room.
  bringIntoSight(name, run) {
    const named = [...this.views.values()].filter(({ part }) => part.name === name)
    const { element } = named.find(({ part }) => part.runs.includes(run)) ?? named[0] ?? {}
    const cards = element?.previousElementSibling
    element?.scrollIntoView({ block: "nearest" })
    if (cards?.matches(".part-cards") && cards.offsetHeight + element.offsetHeight < this.element.parentElement.clientHeight)
      cards.scrollIntoView({ block: "nearest" })
  }
}
