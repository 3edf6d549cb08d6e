// A prior's draws glide into one another, on plain canvases over the plots.
//
// The draws are put in a ring in which neighbours are alike, and half of them are in sight at a
// time. A curve on its way between two neighbours is therefore close to a true draw, and one that
// is held still is a true draw.

import { nearby } from "./chart_layers.js"
import { magnification } from "./chart_text.js"
import { element, lessMotion, root } from "./dom.js"

const STEP_MILLISECONDS = 1800 // from one draw to the next
const CHANGE_MILLISECONDS = 250 // from the draws of one run to those of the next
const FRAME_MILLISECONDS = 1000 / 32
const LARGEST_LOGIT = 36 // beyond which a probability rounds to 1

const isStill = () => lessMotion.matches || "still" in root.dataset
const eased = (share) => share * share * (3 - 2 * share)
const mixed = (from, to, share) => from.map((value, place) => value + share * (to[place] - value))

// Probabilities are mixed as log odds, so that a step slides along instead of fading.
const logit = (p) => Math.max(-LARGEST_LOGIT, Math.min(Math.log(p / (1 - p)), LARGEST_LOGIT))
const logistic = (value) => 1 / (1 + Math.exp(-value))

// From the first curve on, each is followed by the nearest of those that are left.
function inRing(curves) {
  const distance = (first, second) =>
    first.reduce((sum, value, place) => sum + Math.abs(value - second[place]), 0)
  const [first, ...left] = curves
  const ring = [first]
  while (left.length) {
    const distances = left.map((curve) => distance(ring.at(-1), curve))
    ring.push(...left.splice(Math.max(distances.indexOf(Math.min(...distances)), 0), 1))
  }
  return ring
}

// The draws of one run in one facet.
class Swarm {
  constructor(marks, earlier) {
    const [{ colour, style, limits, columns }] = marks
    const link = limits ? logit : Number
    Object.assign(this, { colour, style, x: columns.x, unlink: limits ? logistic : Number })
    this.curves = marks.map((mark) => mark.columns.y)
    this.ring = inRing(this.curves).map((curve) => curve.map((value) => link(value)))
    this.bornAt = performance.now()
    if (earlier?.x === this.x && earlier.unlink === this.unlink) this.earlier = earlier.shown
  }

  // The curves in sight at a time, which is counted in steps. Each is out of step with the others.
  at(time, isAtRest) {
    const { ring } = this
    const count = Math.ceil(ring.length / 2)
    const change = isAtRest ? 1 : (performance.now() - this.bornAt) / CHANGE_MILLISECONDS
    this.shown = Array.from({ length: count }, (_, number) => {
      const travelled = time + 2 * number + (number % 4) / 4
      const place = isAtRest ? Math.round(time) + 2 * number : travelled
      const [from, to] = [0, 1].map((ahead) => ring[(Math.floor(place) + ahead) % ring.length])
      const curve = mixed(from, to, eased(place % 1))
      const earlier = change < 1 && this.earlier?.[number]
      return earlier ? mixed(earlier, curve, eased(change)) : curve
    })
    return this.shown
  }
}

class MovingFacet {
  constructor(host, watcher) {
    this.canvas = host.appendChild(element("canvas"))
    this.swarms = new Map() // by colour
    this.isInSight = true
    watcher.observe(this.canvas)
  }

  show(facet, marks) {
    const { left, right, top, bottom } = facet.box
    const { canvas } = this
    this.facet = facet
    canvas.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`
    canvas.width = Math.round((right - left) * devicePixelRatio)
    canvas.height = Math.round((bottom - top) * devicePixelRatio)
    const swarms = new Map()
    for (const [colour, own] of Map.groupBy(marks, (mark) => mark.colour)) {
      const earlier = this.swarms.get(colour)
      const isSame =
        earlier?.curves.length === own.length &&
        own.every((mark, place) => mark.columns.y === earlier.curves[place])
      swarms.set(colour, isSame ? earlier : new Swarm(own, earlier))
    }
    this.swarms = swarms
  }

  paint(time, isAtRest) {
    const { box, x, y } = this.facet
    const pen = this.canvas.getContext("2d")
    pen.reset()
    pen.scale(devicePixelRatio, devicePixelRatio)
    pen.translate(-box.left, -box.top)
    pen.lineJoin = "bevel"
    for (const swarm of this.swarms.values()) {
      const [, width, alpha] = swarm.style
      Object.assign(pen, {
        strokeStyle: swarm.colour,
        globalAlpha: alpha,
        lineWidth: width * magnification.factor,
      })
      for (const curve of swarm.at(time, isAtRest)) {
        pen.beginPath()
        curve.forEach((value, place) => {
          pen.lineTo(x.scale(swarm.x[place]), nearby(y.scale(swarm.unlink(value))))
        })
        pen.stroke()
      }
    }
  }
}

// All of one chart's. It asks for no frame while it is still or out of sight.
export class Motion {
  constructor(host) {
    this.host = host
    this.facets = []
    this.time = 0
    this.paintedAt = 0
    this.watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        const moving = this.facets.find(({ canvas }) => canvas === target)
        if (moving) moving.isInSight = isIntersecting
      }
      this.wake()
    })
    this.refresh = () => this.paint()
    lessMotion.addEventListener("change", this.refresh)
  }

  show(chart) {
    const drawsOf = (facet) => facet.marks.filter((mark) => mark.shape === "draw")
    const facets = chart.facets.filter((facet) => drawsOf(facet).length)
    for (const { canvas } of this.facets.splice(facets.length)) {
      this.watcher.unobserve(canvas)
      canvas.remove()
    }
    facets.forEach((facet, place) => {
      this.facets[place] ??= new MovingFacet(this.host, this.watcher)
      this.facets[place].show(facet, drawsOf(facet))
    })
    this.paint()
  }

  paint() {
    for (const facet of this.facets) facet.paint(this.time, isStill())
    this.wake()
  }

  wake() {
    const isWanted = !isStill() && this.facets.some((facet) => facet.isInSight)
    if (isWanted) this.request ??= requestAnimationFrame((now) => this.advance(now))
  }

  advance(now) {
    this.request = null
    const elapsed = now - this.paintedAt
    if (elapsed >= FRAME_MILLISECONDS && !isStill()) {
      this.time += Math.min(elapsed, 4 * FRAME_MILLISECONDS) / STEP_MILLISECONDS
      this.paintedAt = now
      for (const facet of this.facets) if (facet.isInSight) facet.paint(this.time, false)
    }
    this.wake()
  }

  stop() {
    this.facets = []
    this.watcher.disconnect()
    lessMotion.removeEventListener("change", this.refresh)
  }
}
