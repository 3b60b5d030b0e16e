"""Errors, text, times and messages: what every other package uses."""
