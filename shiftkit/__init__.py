"""Let coding agents work in shifts."""

__version__ = "0.1.0"
