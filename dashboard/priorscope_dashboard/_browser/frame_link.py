"""Lets the server know when the browser has painted a frame, and whether the tab is hidden."""

import param
from panel.custom import JSComponent


class FrameLink(JSComponent):
    sent = param.Integer(0)
    painted = param.Integer(0)
    connected = param.Boolean(False)
    hidden = param.Boolean(False)

    _esm = """
    // On every paint Bokeh rewrites style sheets that have not changed, which restyles the page,
    // and looks up CSS overrides of which the page has none. Together they took half a frame.
    try {
      const sheets = Bokeh.require("core/dom").InlineStyleSheet.prototype
      const rewrite = sheets._update
      sheets._update = function (css) { if (css !== this.css) rewrite.call(this, css) }
      Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""
    } catch (error) {
      console.info("Frames will be painted more slowly:", error)
    }

    export function render({ model }) {
      const marker = document.createElement("span")
      marker.id = "frame-link"
      // The second callback runs once the frame that the first one belongs to has been painted.
      const acknowledge = () => {
        const frame = model.sent
        requestAnimationFrame(() => requestAnimationFrame(() => {
          model.painted = frame
          marker.dataset.painted = frame
        }))
      }
      const report = () => { model.hidden = document.hidden }
      model.on("sent", acknowledge)
      document.addEventListener("visibilitychange", report)
      model.on("remove", () => document.removeEventListener("visibilitychange", report))
      // Changes made before the page is complete do not reach the server.
      const greeting = setInterval(() => {
        if (Bokeh.documents.some((doc) => doc.is_idle) || document.hidden) {
          clearInterval(greeting)
          report()
          model.connected = true
          acknowledge()
        }
      }, 30)
      return marker
    }
    """
