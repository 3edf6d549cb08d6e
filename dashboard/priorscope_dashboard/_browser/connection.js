// Says when the server is out of reach, and brings the page back afterwards.

const TICK = 500
const LONGEST_SILENCE = 5000
const BETWEEN_TRIES = 1000
// Reloading would only add to a busy server's load. So an open socket counts as dead only once the
// server has answered other requests promptly for a while, and still no beat has come.
const PROMPT = 1000
const WAIT_FOR_BEAT = 6000

async function serverAnswers() {
  try {
    // A static file, since asking for the page would build a whole tab.
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(3000) }
    return (await fetch("static/js/bokeh.min.js", options)).ok
  } catch {
    return false
  }
}

// Returns the function to call whenever the server is heard from.
export function watchConnection() {
  const dialog = document.getElementById("connection-lost") // while it is open, the rest of the page takes no input
  let isClosed = false
  let isTrying = false
  let hasBeaten = false
  let heardAt = Date.now()
  let tickedAt = Date.now()
  let triedAt = 0
  let answeredAt = null

  const hear = () => {
    heardAt = Date.now()
    answeredAt = null
    if (!isClosed) dialog.close()
  }
  const retry = async () => {
    if (isTrying || Date.now() < triedAt + BETWEEN_TRIES) return
    isTrying = true
    const askedAt = Date.now()
    const answers = (await serverAnswers()) && (isClosed || Date.now() < askedAt + PROMPT)
    answeredAt = answers && dialog.open ? (answeredAt ?? Date.now()) : null
    // The address and the browser's storage hold all that the picture is made from.
    if (answeredAt && (isClosed || Date.now() > answeredAt + WAIT_FOR_BEAT))
      return location.reload()
    isTrying = false
    triedAt = Date.now()
  }
  const tick = () => {
    const now = Date.now()
    const wasAway = document.hidden || now > tickedAt + LONGEST_SILENCE / 2
    tickedAt = now
    if (wasAway && !dialog.open) heardAt = now // a hidden or sleeping page gets no beats
    if (!isClosed && !(hasBeaten && now > heardAt + LONGEST_SILENCE)) return
    if (!dialog.open) dialog.showModal()
    if (!document.hidden) retry()
  }

  dialog.addEventListener("cancel", (event) => event.preventDefault())
  Bokeh.documents[0].on_event("connection_lost", () => {
    isClosed = true
    tick()
  })
  setInterval(tick, TICK)
  return () => {
    hasBeaten = true
    hear()
  }
}
