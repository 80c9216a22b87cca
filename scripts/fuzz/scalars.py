"""C's arithmetic types on LP64 targets, and its rules for mixing them."""

from __future__ import annotations

from enum import Enum


class Type(Enum):
    SCHAR = ("signed char", "i8")
    UCHAR = ("unsigned char", "u8")
    SHORT = ("short", "i16")
    USHORT = ("unsigned short", "u16")
    INT = ("int", "i32")
    UINT = ("unsigned", "u32")
    LONG = ("long", "i64")
    SIZE = ("size_t", "usize")
    FLOAT = ("float", "f32")
    DOUBLE = ("double", "f64")

    def __init__(self, c: str, rust: str) -> None:
        self.c = c
        self.rust = rust
        self.bits = 64 if rust == "usize" else int(rust[1:])
        self.bytes = self.bits // 8
        self.real = rust[0] == "f"
        self.signed = rust[0] != "u"
        self.low: int = -(1 << self.bits - 1) if self.signed else 0
        self.high: int = self.low + (1 << self.bits) - 1

    def wrap(self, value: int) -> int:
        return (value - self.low) % (1 << self.bits) + self.low


NARROW = (Type.SCHAR, Type.UCHAR, Type.SHORT, Type.USHORT)
INTEGERS = (*NARROW, Type.INT, Type.UINT, Type.LONG, Type.SIZE)
REALS = (Type.FLOAT, Type.DOUBLE)
_BY_RANK = (Type.DOUBLE, Type.FLOAT, Type.SIZE, Type.LONG, Type.UINT)


def common(left: Type, right: Type) -> Type:
    """The type that the usual arithmetic conversions give."""
    for candidate in _BY_RANK:
        if left is candidate or right is candidate:
            return candidate
    return Type.INT
