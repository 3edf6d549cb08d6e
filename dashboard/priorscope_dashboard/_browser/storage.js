// Sends files as their exact bytes, and keeps a visitor's work in the browser's own database.

const CHUNK = 3 << 17  // well under the websocket's limit for one message
const MOST_OFFERED = 8
const mostBytes = {} // of a table and of a run, which the server tells

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result)
  request.onerror = request.onabort = () => reject(request.error)
})

function openDatabase() {
  const request = indexedDB.open("priorscope", 1)
  request.onupgradeneeded = () => ["entries", "files"].map((name) => request.result.createObjectStore(name))
  return done(request)
}

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "")
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

function openStorage(tell) {
  const offered = new Map()  // uploads by ticket, until the server says which to keep
  let database, tickets = 0, queue = Promise.resolve()
  // One thing at a time and in order, so that two files' parts cannot mix.
  const inTurn = (work, failure) => {
    queue = queue.then(work).catch(() => tell(failure))
  }
  const stored = (name) => database.transaction(name).objectStore(name)
  const write = (change) => {
    const transaction = database.transaction(["entries", "files"], "readwrite")
    change(transaction.objectStore("entries"), transaction.objectStore("files"))
    return done(transaction)
  }
  const send = async (about, blob) => {
    for (let start = 0; start === 0 || start < blob.size; start += CHUNK)
      tell({ ...about, size: blob.size, start, content: await base64(blob.slice(start, start + CHUNK)) })
  }

  const upload = async ({ name, blob }) => {
    const most = /\.nc$/i.test(name) ? mostBytes.run : mostBytes.table
    if (blob.size > most) return tell({ name, size: blob.size, start: 0, content: "" })
    const copy = new Blob([await blob.arrayBuffer()])  // the file on disk may change
    offered.set(++tickets, copy)
    offered.delete(tickets - MOST_OFFERED)
    await send({ name, ticket: tickets }, copy)
  }
  const commands = {
    put: ({ key, text }) => write((entries) => entries.put(text, key)),
    keep: ({ key, text, ticket }) => write((entries, files) => {
      if (!offered.has(ticket)) throw new Error("The upload is gone")
      entries.put(text, key)
      files.put(offered.get(ticket), key)
    }),
    remove: ({ key }) => write((...stores) => stores.map((store) => store.delete(key))),
    clear: () => { offered.clear(); return write((...stores) => stores.map((store) => store.clear())) },
    fetch: async ({ key, name }) => send({ name, key }, await done(stored("files").get(key))),
  }
  const list = async () => {
    database = await openDatabase()
    const entries = stored("entries")
    const [keys, texts] = await Promise.all([done(entries.getAllKeys()), done(entries.getAll())])
    tell({ entries: Object.fromEntries(keys.map((key, at) => [key, texts[at]])) })
  }

  inTurn(list, { entries: {} })
  return {
    upload: (name, blob) => inTurn(() => upload({ name, blob }), { failed: "read" }),
    obey: (order) => inTurn(() => commands[order.command](order), { failed: order.command, key: order.key }),
  }
}
