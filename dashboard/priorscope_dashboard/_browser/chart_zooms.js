// The limits that the user has chosen, and how long they last.

export const zooms = new Map() // by an axis's `zoom`
export const limitsOf = (axis) => zooms.get(axis.zoom)?.limits ?? axis.limits

// On the data's own axes a zoom outlasts the runs, so that priors can be compared in one region.
export function zoomInto({ x, y, has_axes_of_data }, across, up) {
  zooms.set(x.zoom, { limits: across, outlastsRuns: has_axes_of_data })
  zooms.set(y.zoom, { limits: up, outlastsRuns: has_axes_of_data })
}

export function zoomOut({ x, y }) {
  zooms.delete(x.zoom)
  zooms.delete(y.zoom)
}

export function dropZooms(hasOtherData) {
  for (const [name, { outlastsRuns }] of zooms)
    if (hasOtherData || !outlastsRuns) zooms.delete(name)
}

// As a run goes on, all that a plot shows can move out of the zoomed part.
export function hasLeftItsZoom({ x, y, is_blank }) {
  const isOutside = (axis) =>
    limitsOf(axis)[1] < axis.limits[0] || axis.limits[1] < limitsOf(axis)[0]
  return !is_blank && (isOutside(x) || isOutside(y))
}
