"""Remember the defaults of Bokeh's properties.

Bokeh copies and validates a default each time that it is read, and reads them all whenever it walks
or sends a document, which doubles the cost of sending a tab. Only plain constants are kept.
"""

import functools
from typing import Any

from bokeh.core.property.descriptors import PropertyDescriptor

_PLAIN = (type(None), bool, int, float, str)


@functools.cache
def remember_defaults() -> None:
    compute = getattr(PropertyDescriptor, "_get_default", None)
    judge = getattr(PropertyDescriptor, "has_unstable_default", None)
    if compute is None or judge is None:  # another Bokeh works without this, only more slowly
        return
    constants: dict[tuple[type, str], Any] = {}
    unstable: dict[tuple[type, str], bool] = {}

    def has_unstable_default(self: Any, owner: Any) -> bool:
        key = type(owner), self.name
        if key not in unstable:
            unstable[key] = judge(self, owner)
        return unstable[key]

    def get_default(self: Any, owner: Any) -> Any:
        themed = vars(owner).get("__themed_values__")
        if themed and self.name in themed:
            return compute(self, owner)
        key = type(owner), self.name
        if key in constants:
            return constants[key]
        value = compute(self, owner)
        if type(value) in _PLAIN and not self.has_unstable_default(owner):
            constants[key] = value
        return value

    PropertyDescriptor.has_unstable_default = has_unstable_default
    PropertyDescriptor._get_default = get_default
