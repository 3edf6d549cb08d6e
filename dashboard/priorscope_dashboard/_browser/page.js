// Joins the parts of the page to the server. Panel calls this with the page's one component.

const LEAST_COLUMN = 200 // pixels
const byId = (id) => document.getElementById(id)

window.connectPriorscope = (model) => {
  const send = (message) => model.send_msg(message)
  const view = byId("view"), address = new Address(send), charts = new Charts(byId("parts"), send)
  let storage, hear, told = "", lookingAt = null, subjects = {}

  const followSubjects = ({ data, runs }) => {
    const hasOtherData = data !== subjects.data
    if (hasOtherData) refusals.clear()
    if (hasOtherData || runs !== subjects.runs) dropZooms(hasOtherData)
    subjects = { data, runs }
  }
  const reportWindow = (more) => {
    const room = { columns: Math.max(1, Math.floor(view.clientWidth / LEAST_COLUMN)), is_hidden: document.hidden }
    if (told !== (told = JSON.stringify(room))) send({ ...room, ...more })
  }
  const receive = ({ text, picture, content }) => {
    const message = JSON.parse(text)
    hear()
    // During a drag, the next frame is on its way while this one is painted.
    const isDragging = edits.held?.type === "range", acknowledge = () => send({ painted: message.frame })
    if (message.frame && isDragging) acknowledge()
    Object.assign(mostBytes, message.most_bytes)
    for (const [name, html] of Object.entries(message.regions ?? {})) morph(byId(name), html)
    if (message.query) address.follow(message.query, message.place)
    if (message.copy_link) address.copy()
    if (message.copy_step) copyStep(message.copy_step)
    if (message.download) takeDownload(message.download, content)
    message.storage?.forEach(storage.obey)
    const zoomed = zooms.size
    if (message.subjects) followSubjects(message.subjects)
    if (picture) charts.show(JSON.parse(picture), new Float64Array(content))
    else if (zooms.size < zoomed) charts.redraw()
    if ("look_at" in message) [view.scrollTop, lookingAt] = [0, message.look_at]
    if (lookingAt && message.frame) charts.bringIntoSight(...lookingAt.split(" "))
    edits.heard = message.heard ?? edits.heard
    message.refused?.forEach(noteRefusal)
    showServersValues()
    document.querySelectorAll(".menu:popover-open").forEach(search)
    // The timeout runs once the frame that asked for it has been painted.
    if (message.frame) requestAnimationFrame(() => setTimeout(() => {
      root.dataset.painted = message.frame
      if (!isDragging) acknowledge()
    }))
  }
  const start = () => {
    // What is sent before Bokeh's document is complete does not reach the server.
    if (!Bokeh.documents[0]?.is_idle && !(document.hidden && Bokeh.documents[0])) return setTimeout(start, 5)
    hear = watchConnection()
    model.on("msg:custom", receive)
    reportWindow({ query: location.search.slice(1) })
    storage = openStorage((message) => send({ storage: message }))
    new ResizeObserver(() => reportWindow()).observe(view)
    document.addEventListener("visibilitychange", () => reportWindow())
    followEdits(send)
    followFiles(storage.upload)
  }
  start()
  followMenus()
  followHelp()
  for (const kind of ["wheel", "touchmove", "keydown", "pointerdown"]) view.addEventListener(kind, () => (lookingAt = null), { passive: true })
  byId("settings").onclick = () => root.classList.toggle("sidebar-toggled")
  byId("theme").onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark"
    address.write()
    charts.redraw()
  }
  return document.createElement("span")
}
