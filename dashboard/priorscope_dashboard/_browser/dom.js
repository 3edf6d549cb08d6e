// The few things about the document that every other script needs.

export const root = document.documentElement
export const lessMotion = matchMedia("(prefers-reduced-motion: reduce)")
export const byId = (id) => document.getElementById(id)
export const isDark = () => root.dataset.theme === "dark"

export function element(tag, className = "") {
  return Object.assign(document.createElement(tag), { className })
}
