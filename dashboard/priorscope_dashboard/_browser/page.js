// Joins the parts of the page to the server. Panel calls this with the page's one component.

import { Address } from "./address.js"
import { followTools, hearTool } from "./chart_beliefs.js"
import { magnified } from "./chart_text.js"
import { dropZooms, zooms } from "./chart_zooms.js"
import { Charts } from "./charts.js"
import { watchConnection } from "./connection.js"
import { followDock, openSectionOf } from "./dock.js"
import { byId, isDark, lessMotion, root } from "./dom.js"
import {
  edits,
  followEdits,
  followHelp,
  noteRefusal,
  refusals,
  showServersValues,
} from "./edits.js"
import { copyStep, followFiles, takeDownload } from "./files.js"
import { followLessonKeys } from "./keys.js"
import { followMenus, refreshOpenMenu } from "./menus.js"
import { morph } from "./morph.js"
import { mostBytes, openStorage } from "./storage.js"

const LEAST_COLUMN = 200 // pixels

class Page {
  constructor(model) {
    this.model = model
    this.send = (message) => model.send_msg(message)
    this.view = byId("view")
    this.address = new Address(this.send)
    this.charts = new Charts(this.send)
    this.subjects = {}
    this.lookingAt = null // the chart that a lesson keeps in sight, until the user moves
    for (const kind of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      this.view.addEventListener(kind, () => this.lookAt(null), { passive: true })
    }
    byId("theme").onclick = () => {
      root.dataset.theme = isDark() ? "light" : "dark"
      this.address.write()
      this.charts.draw()
    }
  }

  start() {
    // What is sent before Bokeh's document is complete does not reach the server.
    const [own] = Bokeh.documents
    if (!(own?.is_idle || (own && document.hidden))) return setTimeout(() => this.start(), 5)
    this.hear = watchConnection()
    this.model.on("msg:custom", (parcel) => this.receive(parcel))
    this.reportWindow({ query: location.search.slice(1), prefers_less_motion: lessMotion.matches })
    this.storage = openStorage((message) => this.send({ storage: message }))
    new ResizeObserver(() => this.reportWindow()).observe(this.view)
    document.addEventListener("visibilitychange", () => this.reportWindow())
    followEdits(this.send)
    followLessonKeys(this.send)
    followFiles(this.storage.upload)
  }

  reportWindow(more) {
    const columns = Math.max(1, Math.floor(this.view.clientWidth / magnified(LEAST_COLUMN)))
    const room = { columns, is_hidden: document.hidden }
    if (this.reported !== JSON.stringify(room)) this.send({ ...room, ...more })
    this.reported = JSON.stringify(room)
  }

  lookAt(chart) {
    this.lookingAt = chart
  }

  receive({ text, picture, content }) {
    const message = JSON.parse(text)
    this.hear()
    // During a drag, the next frame is on its way while this one is painted.
    const isDragging = edits.held?.type === "range"
    const acknowledge = () => this.send({ painted: message.frame })
    if (message.frame && isDragging) acknowledge()
    for (const [name, html] of Object.entries(message.regions ?? {})) morph(byId(name), html)
    for (const [name, isOn] of Object.entries(message.modes ?? {}))
      root.toggleAttribute(`data-${name}`, isOn)
    if ("tool" in message) hearTool(message.tool ?? "")
    this.runErrands(message, content)
    this.showPicture(message, picture, content)
    edits.heard = message.heard ?? edits.heard
    message.refused?.forEach(noteRefusal)
    showServersValues()
    refreshOpenMenu()
    const afterPainting = () => {
      root.dataset.painted = message.frame
      if (!isDragging) acknowledge()
    }
    if (message.frame) requestAnimationFrame(() => setTimeout(afterPainting))
  }

  runErrands(message, content) {
    Object.assign(mostBytes, message.most_bytes)
    if (message.query) this.address.follow(message.query, message.place)
    if (message.copy_link) this.address.copy()
    if (message.copy_step) copyStep(message.copy_step)
    if (message.download) takeDownload(message.download, content)
    message.storage?.forEach(this.storage.obey)
  }

  showPicture(message, picture, content) {
    const zoomed = zooms.size
    if (message.subjects) this.followSubjects(message.subjects)
    if (message.asks_for) openSectionOf(message.asks_for)
    if (picture) this.charts.show(JSON.parse(picture), message.arrays, content)
    if (zooms.size < zoomed) this.charts.drawAfresh()
    else if (picture || message.modes) this.charts.draw()
    if (message.modes) this.reportWindow()
    if ("look_at" in message) {
      this.view.scrollTop = 0
      this.lookAt(message.look_at)
    }
    if (this.lookingAt && message.frame) this.charts.bringIntoSight(...this.lookingAt.split(" "))
  }

  followSubjects(subjects) {
    const hasOtherData = subjects.data !== this.subjects.data
    if (hasOtherData) refusals.clear()
    if (hasOtherData || subjects.runs !== this.subjects.runs) dropZooms(hasOtherData)
    this.subjects = subjects
  }
}

window.connectPriorscope = (model) => {
  followMenus()
  followHelp()
  followDock()
  followTools()
  new Page(model).start()
  return document.createElement("span")
}
