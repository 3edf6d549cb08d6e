const TICK = 500
const LONGEST_SILENCE = 5000
const BETWEEN_TRIES = 1000
// Reloading would only add to a busy server's load. So an open socket counts as dead only once the
// server has answered other requests promptly for a while, and still no beat has come.
const PROMPT = 1000
const WAIT_FOR_BEAT = 6000

function newDialog() {
  const dialog = document.createElement("dialog")
  dialog.id = "connection-lost"
  dialog.setAttribute("role", "alertdialog")
  dialog.setAttribute("aria-labelledby", "connection-lost-title")
  dialog.innerHTML = `
    <style>
      #connection-lost {
        box-sizing: border-box; width: min(28em, 92vw); padding: 16px 20px; outline: 0;
        border: 0; border-left: 6px solid #e8590c; border-radius: 6px;
        font: 15px/1.4 system-ui, sans-serif; box-shadow: 0 6px 30px #0006;
      }
      #connection-lost::backdrop { background: #7f879199; backdrop-filter: grayscale(1); }
      #connection-lost h2 { margin: 0 0 6px; font-size: 17px; }
      #connection-lost p { margin: 0; }
    </style>
    <h2 id="connection-lost-title">The connection to the server is lost</h2>
    <p>Or the server is too busy to answer. The plots are out of date, and the controls are off.
      Trying again… The page will come back by itself, with your settings, files, edits and pins.</p>`
  return document.body.appendChild(dialog)
}

async function serverAnswers() {
  try {
    // A static file, since asking for the page would build a whole tab.
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(3000) }
    return (await fetch("static/js/bokeh.min.js", options)).ok
  } catch {
    return false
  }
}

export function render({ model }) {
  const dialog = newDialog()  // while it is open, the rest of the page takes no input
  let isClosed = false, isTrying = false, hasBeaten = false
  let heardAt = Date.now(), tickedAt = Date.now(), triedAt = 0, answeredAt = null

  const hear = () => {
    heardAt = Date.now()
    answeredAt = null
    if (!isClosed) dialog.close()
  }
  const retry = async () => {
    if (isTrying || Date.now() < triedAt + BETWEEN_TRIES) return
    isTrying = true
    const askedAt = Date.now()
    const answers = await serverAnswers() && (isClosed || Date.now() < askedAt + PROMPT)
    answeredAt = answers && dialog.open ? answeredAt ?? Date.now() : null
    // The address and the browser's storage hold all that the picture is made from.
    if (answeredAt && (isClosed || Date.now() > answeredAt + WAIT_FOR_BEAT)) return location.reload()
    isTrying = false
    triedAt = Date.now()
  }
  const tick = () => {
    const now = Date.now(), wasAway = document.hidden || now > tickedAt + LONGEST_SILENCE / 2
    tickedAt = now
    if (wasAway && !dialog.open) heardAt = now  // a hidden or sleeping page gets no beats
    if (!isClosed && !(hasBeaten && now > heardAt + LONGEST_SILENCE)) return
    if (!dialog.open) dialog.showModal()
    if (!document.hidden) retry()
  }

  dialog.addEventListener("cancel", (event) => event.preventDefault())
  model.on("beat", () => { hasBeaten = true; hear() })
  addEventListener("priorscope-heard", hear)
  const listen = () => {
    const [page] = Bokeh.documents
    if (!page) return setTimeout(listen, 30)
    page.on_event("connection_lost", () => { isClosed = true; tick() })
  }
  listen()
  setInterval(tick, TICK)
  return document.createElement("span")
}
