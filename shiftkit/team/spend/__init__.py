"""Paid actions: reserve first, then click."""
