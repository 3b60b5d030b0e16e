"""The skills and templates that ship with shiftkit."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def asset_folder(name: str) -> Path:
    """`skills` or `templates`: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def template(language: str, name: str) -> str:
    return (asset_folder("templates") / language / name).read_text(encoding="utf-8")
