"""Paid actions: book first, then click."""
