"""Amounts are exact decimals, stored as text."""

import re
from decimal import Decimal

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import normalized

ZERO = Decimal(0)
# Sums of such numbers stay within the 28 digits that `decimal` keeps exact.
_AMOUNT = r"[0-9]{1,12}(?:\.[0-9]{0,9})?|\.[0-9]{1,9}"

Amount = str | int | Decimal


def read(value: object) -> Decimal | None:
    text = format(value, "f") if isinstance(value, Decimal) else normalized(str(value))
    return Decimal(text) if re.fullmatch(_AMOUNT, text) else None


def parse(value: Amount, flag: str) -> Decimal:
    amount = read(value)
    if amount is None:
        got = {"flag": flag, "value": f"{value!r:.40}"}
        raise BadInput(msg("{flag} is a plain amount such as 12.50, with at most 9 decimals, not {value}", **got))
    return amount


def spell(amount: Decimal) -> str:
    return format(amount, "f")
