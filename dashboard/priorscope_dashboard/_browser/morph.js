// Bring an element's content up to date in place, so that focus, drags and open menus last.

const keyOf = (node) => node.id || node.dataset?.key || ""

function morphAttributes(own, fresh) {
  // These follow what the user did, and not what the server said.
  const isUsers = (name) => name === "open" || (name === "style" && own.popover)
  for (const { name } of [...own.attributes]) if (!isUsers(name) && !fresh.hasAttribute(name)) own.removeAttribute(name)
  for (const { name, value } of fresh.attributes) if (!isUsers(name) && own.getAttribute(name) !== value) own.setAttribute(name, value)
}

function morphChildren(parent, fresh) {
  let own = parent.firstChild
  const isTwin = (a, b) => a.nodeName === b.nodeName && keyOf(a) === keyOf(b)
  const drop = () => ([own] = [own.nextSibling, own.remove()])
  for (const node of [...fresh.childNodes]) {
    // Moving an element would cost it the focus, so whatever stands before a named one goes.
    const twin = keyOf(node) && [...parent.children].find((each) => isTwin(each, node))
    if (twin) while (own && own !== twin) drop()
    if (!own || !isTwin(own, node)) {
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
  while (own) drop()
}

function morph(element, html) {
  if (element.html === html) return
  const { content } = Object.assign(document.createElement("template"), { innerHTML: (element.html = html) })
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT), indents = []
  while (texts.nextNode()) if (/^\s*\n\s*$/.test(texts.currentNode.data)) indents.push(texts.currentNode)
  indents.forEach((each) => each.remove())
  morphChildren(element, content)
}
