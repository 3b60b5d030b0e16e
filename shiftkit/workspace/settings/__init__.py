"""`shiftkit.toml`: what it may hold, and reading it."""

from shiftkit.workspace.settings.file import SETTINGS_FILE, Settings, load_settings, parse_settings

__all__ = ["SETTINGS_FILE", "Settings", "load_settings", "parse_settings"]
