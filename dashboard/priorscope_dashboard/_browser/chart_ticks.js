// The ticks along an axis, each as [value, text].

import { DAY, isoOf, spell } from "./chart_text.js"
import { limitsOf } from "./chart_zooms.js"

const tickers = {
  numbers: new Bokeh.Models.BasicTicker(),
  dates: new Bokeh.Models.DatetimeTicker(),
}
const DATE_ENDINGS = ["-01-01T00:00:00", "-01T00:00:00", "T00:00:00", ":00"]

function roundValues(axis, wanted) {
  const [low, high] = limitsOf(axis)
  const unit = axis.time ? DAY : 1
  const ticker = axis.time ? tickers.dates : tickers.numbers
  const { major } = ticker.get_ticks_no_defaults(low * unit, high * unit, 0, wanted)
  const inside = major.map((value) => value / unit).filter((value) => low <= value && value <= high)
  if (inside.length < 2 && wanted < 6) return roundValues(axis, wanted + 1) // one gives no scale
  return inside.filter((_, place) => place % Math.ceil(inside.length / (wanted + 2)) === 0)
}

function numberTicks(values) {
  const areThousands = values.every((value) => value % 1000 === 0)
  const areLong = areThousands && values.some((value) => Math.abs(value) >= 1e4)
  return values.map((value) => {
    const isShortened = areLong && value && Math.abs(value) < 1e6
    return [value, isShortened ? `${spell(value / 1000)}k` : spell(value, null, 12)]
  })
}

// Each leaves out the ending that all of them share.
function dateTicks(days, isClock) {
  const allEndIn = (ending) => days.every((day) => isoOf(day).endsWith(`${ending}.000Z`))
  const end = 19 - (DATE_ENDINGS.find(allEndIn) ?? "").length
  const [from, to] = isClock ? [11, Math.max(end, 16)] : [0, end]
  return days.map((day) => [day, isoOf(day).slice(from, to).replace("T", " ")])
}

export function ticksOf(axis, wanted) {
  const [low, high] = limitsOf(axis)
  const given = axis.ticks?.filter(([value]) => low <= value && value <= high)
  // A zoom into a logarithmic axis may leave too few of its own ticks.
  if (given && !(axis.is_log && given.length < 2)) return given
  const values = roundValues(axis, wanted)
  return axis.time ? dateTicks(values, axis.is_clock) : numberTicks(values)
}
