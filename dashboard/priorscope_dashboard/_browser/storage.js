// Sends files as their exact bytes, and keeps a visitor's work as the server orders.

import { base64, openLastingStore, openTabStore } from "./stores.js"

const CHUNK = 3 << 17 // well under the websocket's limit for one message
const MOST_OFFERED = 8
export const mostBytes = {} // of a table, a run and rows to predict for, which the server tells

export function openStorage(tell) {
  const offered = new Map() // uploads by ticket, until the server says which to hold
  const unstored = new Map() // files by key, for which the tab's store had no room
  let lasting
  let ofTab
  let tickets = 0
  let queue = Promise.resolve()
  // One thing at a time and in order, so that two files' parts cannot mix.
  const inTurn = (work, failure) => {
    queue = queue.then(work).catch(() => tell(failure))
  }
  const store = (lasts) => (lasts ? lasting : ofTab)
  const send = async (about, blob) => {
    for (let start = 0; start === 0 || start < blob.size; start += CHUNK)
      tell({
        ...about,
        size: blob.size,
        start,
        content: await base64(blob.slice(start, start + CHUNK)),
      })
  }

  const upload = async ({ name, blob, is_for_prediction }) => {
    const most = /\.nc$/i.test(name) ? mostBytes.run : mostBytes.table
    if (blob.size > (is_for_prediction ? mostBytes.rows : most))
      return tell({ name, is_for_prediction, size: blob.size, start: 0, content: "" })
    if (is_for_prediction) return send({ name, is_for_prediction }, blob)
    const copy = new Blob([await blob.arrayBuffer()]) // the file on disk may change
    offered.set(++tickets, copy)
    offered.delete(tickets - MOST_OFFERED)
    await send({ name, ticket: tickets }, copy)
  }
  const commands = {
    put: ({ key, text, lasts }) => store(lasts).put(key, text),
    hold: async ({ key, text, ticket }) => {
      if (!offered.has(ticket)) throw new Error("The upload is gone")
      unstored.set(key, offered.get(ticket))
      await ofTab.put(key, text, offered.get(ticket))
      unstored.delete(key)
    },
    keep: async ({ key, text }) => {
      await lasting.put(key, text, unstored.get(key) ?? (await ofTab.file(key)))
      await commands.remove({ key, lasts: false })
    },
    remove: ({ key, lasts }) => {
      unstored.delete(key)
      return store(lasts).remove(key)
    },
    clear: () => {
      for (const files of [offered, unstored]) files.clear()
      return Promise.all([ofTab.clear(), lasting.clear()])
    },
    fetch: async ({ key, name, lasts }) => send({ name, key }, await store(lasts).file(key)),
  }
  const list = async () => {
    ofTab = openTabStore()
    lasting = await openLastingStore()
    const is_reload = performance.getEntriesByType("navigation")[0]?.type !== "navigate"
    tell({ entries: await lasting.list(), in_tab: ofTab.list(), is_reload })
  }

  inTurn(list, { entries: {}, in_tab: {} })
  return {
    upload: (name, blob, is_for_prediction) =>
      inTurn(() => upload({ name, blob, is_for_prediction }), { failed: "read" }),
    obey: (order) =>
      inTurn(() => commands[order.command](order), { failed: order.command, key: order.key }),
  }
}
