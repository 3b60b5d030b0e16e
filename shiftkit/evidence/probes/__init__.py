"""Probes: named commands that check the project."""
