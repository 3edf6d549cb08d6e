"""Lets the server know when the browser has painted a frame, and whether the tab is hidden."""

import param
from panel.custom import JSComponent


class FrameLink(JSComponent):
    sent = param.Integer(0)
    painted = param.Integer(0)
    connected = param.Boolean(False)
    hidden = param.Boolean(False)

    _esm = """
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
        if (Bokeh.documents[0]?.is_idle || document.hidden) {
          clearInterval(greeting)
          report()
          model.connected = true
          acknowledge()
        }
      }, 30)
      return marker
    }
    """
