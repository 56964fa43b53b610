"""Making objects: named tuples, dataclasses, and classes whose `__init__` sets attributes.

All are held as tuples of their fields, and cannot be changed once they are made.
"""

from __future__ import annotations

import dataclasses

from . import attributes, calls, order, source, variables
from .classes import fields_of, is_handwritten, record_fields
from .context import Context, Site
from .types import Transient, Tuple
from .values import Value, static, tuple_of


@dataclasses.dataclass(eq=False)
class Unfinished(Transient):
    """`self` within `__init__`. Its attributes are variables of `site`."""

    cls: type
    site: Site

    def set(self, cx: Context, name: str, value: Value) -> None:
        if name not in (fields_of(self.cls) or ()) or isinstance(
            getattr(self.cls, name, None), property
        ):
            cx.refuse(f"setting `{name}` here")
        order.note_change(cx, (self.site, name))
        cx.variables[self.site, name] = value

    def get(self, cx: Context, name: str) -> Value | None:
        order.note_read(cx, (self.site, name))
        return cx.variables.get((self.site, name))


def construct(cx: Context, cls: type, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """`cls(*arguments, **keywords)`."""
    fields = fields_of(cls) or ()
    meddlers = cls.__new__, cls.__setattr__, type(cls).__call__, getattr(cls, "__del__", None)
    if any(map(is_handwritten, meddlers)) or issubclass(cls, dict | list | set | BaseException):
        cx.refuse(f"making a {cls.__name__}", "use a named tuple or a frozen dataclass")
    initialise = getattr(cls, "__init__")  # noqa: B009
    if is_handwritten(initialise):
        new = Unfinished(cls, cx.site())
        calls.call(cx, static(initialise), [static(new), *arguments], keywords)
        if any((new.site, name) not in cx.variables for name in fields):
            cx.refuse(f"making a {cls.__name__}, which may be left without an attribute,")
        return tuple_of([cx.variables.pop((new.site, name)) for name in fields], cls)
    signature = source.signature(cls)
    if set(signature.parameters) != set(fields):
        cx.refuse(f"making a {cls.__name__}, whose fields are not just its arguments,")
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError:
        cx.throw(TypeError)
    record = tuple_of((given.get(name) or _default(cx, cls, name) for name in fields), cls)
    attributes.special(cx, record, "__post_init__")
    return record


def as_tuple(cx: Context, record: Value, /) -> Value:
    """`dataclasses.astuple`."""
    inner = [part.cls for item in record.type.parts() for part in item.walk()]
    is_flat = all(cls.__hash__ is not None and not dataclasses.is_dataclass(cls) for cls in inner)
    if not (
        isinstance(record.type, Tuple) and dataclasses.is_dataclass(record.type.cls) and is_flat
    ):
        cx.refuse(f"`astuple` of this {record.type}")
    return tuple_of(record.parts())


def replace(cx: Context, record: Value, /, **changes: Value) -> Value:
    """`dataclasses.replace`, or the `_replace` of a named tuple."""
    fields = record_fields(record.type.cls) if isinstance(record.type, Tuple) else None
    if fields is None or not changes.keys() <= set(fields):
        cx.refuse(f"replacing these fields of a {record.type}")
    values = dict(zip(fields, record.parts(), strict=True)) | changes
    if issubclass(record.type.cls, tuple):
        return tuple_of(values.values(), record.type.cls)
    return construct(cx, record.type.cls, [], values)


def _default(cx: Context, cls: type, name: str) -> Value:
    field = getattr(cls, "__dataclass_fields__", {}).get(name)
    if field and field.default_factory is not dataclasses.MISSING:
        return calls.run(cx, field.default_factory)
    return variables.constant(cx, source.signature(cls).parameters[name].default, name)
