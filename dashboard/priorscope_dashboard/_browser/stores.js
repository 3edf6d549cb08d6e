// The two places in which a browser keeps a visitor's work: one that lasts, and one for a tab's life.

const SEALED_DAYS = 7

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result)
    request.onerror = request.onabort = () => reject(request.error)
  })

async function openDatabase(name, stores) {
  const request = indexedDB.open(name, 1)
  request.onupgradeneeded = () => stores.map((store) => request.result.createObjectStore(store))
  const database = await done(request)
  return {
    read: (store, ask) => done(ask(database.transaction(store).objectStore(store))),
    write: (change) => {
      const transaction = database.transaction(stores, "readwrite")
      change(...stores.map((store) => transaction.objectStore(store)))
      return done(transaction)
    },
  }
}

export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "")
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

export async function openLastingStore() {
  const { read, write } = await openDatabase("priorscope", ["entries", "files"])
  return {
    list: async () => {
      const asked = [
        read("entries", (store) => store.getAllKeys()),
        read("entries", (store) => store.getAll()),
      ]
      const [keys, texts] = await Promise.all(asked)
      return Object.fromEntries(keys.map((key, at) => [key, texts[at]]))
    },
    put: (key, text, file) =>
      write((entries, files) => {
        entries.put(text, key)
        if (file) files.put(file, key)
      }),
    file: (key) => read("files", (store) => store.get(key)),
    remove: (key) => write((...stores) => stores.map((store) => store.delete(key))),
    clear: () => write((...stores) => stores.map((store) => store.clear())),
  }
}

// sessionStorage ends with the tab, but holds only about 5 MB. So a file is encrypted into IndexedDB,
// and only its key is in sessionStorage. A page without HTTPS may not encrypt, so its files must fit.
export function openTabStore() {
  const ENTRY = "priorscope entry "
  const BYTES = "priorscope bytes "
  const cipher = { name: "AES-GCM", iv: new Uint8Array(12) } // no key is used twice
  const opening = openDatabase("priorscope-sealed", ["files"])
  // Only the tab that had a key could say that it is gone, so age decides when its file goes.
  const stale = IDBKeyRange.upperBound([Date.now() - SEALED_DAYS * 864e5])
  opening.then(({ write }) => write((files) => files.delete(stale))).catch(() => {})

  const keys = () =>
    Object.keys(sessionStorage)
      .filter((name) => name.startsWith(ENTRY))
      .map((name) => name.slice(ENTRY.length))
  const placeOf = (key) => JSON.parse(sessionStorage.getItem(BYTES + key))
  const seal = async (file) => {
    const secret = await crypto.subtle.generateKey({ name: cipher.name, length: 256 }, true, [
      "encrypt",
      "decrypt",
    ])
    const sealed = new Blob([await crypto.subtle.encrypt(cipher, secret, await file.arrayBuffer())])
    const id = [Date.now(), crypto.randomUUID()]
    await (await opening).write((files) => files.put(sealed, id))
    return { id, secret: await crypto.subtle.exportKey("jwk", secret) }
  }
  const unseal = async ({ id, secret }) => {
    const sealed = await (await opening).read("files", (store) => store.get(id))
    const imported = await crypto.subtle.importKey("jwk", secret, cipher.name, false, ["decrypt"])
    return new Blob([await crypto.subtle.decrypt(cipher, imported, await sealed.arrayBuffer())])
  }
  const remove = async (key) => {
    const id = placeOf(key)?.id
    for (const prefix of [ENTRY, BYTES]) sessionStorage.removeItem(prefix + key)
    if (id) await (await opening).write((files) => files.delete(id))
  }
  return {
    list: () => Object.fromEntries(keys().map((key) => [key, sessionStorage.getItem(ENTRY + key)])),
    put: async (key, text, file) => {
      if (file)
        sessionStorage.setItem(
          BYTES + key,
          JSON.stringify(crypto.subtle ? await seal(file) : { plain: await base64(file) }),
        )
      sessionStorage.setItem(ENTRY + key, text)
    },
    file: async (key) => {
      const place = placeOf(key)
      return place.id
        ? unseal(place)
        : new Blob([Uint8Array.from(atob(place.plain), (letter) => letter.charCodeAt(0))])
    },
    remove,
    clear: () => Promise.all(keys().map(remove)),
  }
}
