// Bring an element's content up to date in place, so that focus, drags and open menus last.

const keyOf = (node) => node.dataset?.key || node.id || ""
const areTwins = (first, second) =>
  first.nodeName === second.nodeName && keyOf(first) === keyOf(second)

function morphAttributes(own, fresh) {
  // These follow what the user did, and not what the server said.
  const isUsers = (name) => name === "open" || (name === "style" && own.popover)
  for (const { name } of [...own.attributes]) {
    if (!isUsers(name) && !fresh.hasAttribute(name)) own.removeAttribute(name)
  }
  for (const { name, value } of fresh.attributes) {
    if (!isUsers(name) && own.getAttribute(name) !== value) own.setAttribute(name, value)
  }
}

function morphChildren(parent, fresh) {
  let own = parent.firstChild
  const dropOwn = () => {
    const next = own.nextSibling
    own.remove()
    own = next
  }
  for (const node of [...fresh.childNodes]) {
    // Moving an element would cost it the focus, so whatever stands before a named one goes.
    const twin = keyOf(node) && [...parent.children].find((child) => areTwins(child, node))
    while (twin && own && own !== twin) dropOwn()
    if (!own || !areTwins(own, node)) {
      parent.insertBefore(node, own)
      continue
    }
    if (node.nodeType !== Node.ELEMENT_NODE) own.nodeValue = node.nodeValue
    else if (!own.isEqualNode(node)) {
      morphAttributes(own, node)
      morphChildren(own, node)
    }
    own = own.nextSibling
  }
  while (own) dropOwn()
}

export function morph(target, html) {
  if (target.html === html) return
  target.html = html
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html })
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT)
  const indents = []
  while (texts.nextNode()) {
    if (/^\s*\n\s*$/.test(texts.currentNode.data)) indents.push(texts.currentNode)
  }
  for (const indent of indents) indent.remove()
  morphChildren(target, content)
}
