"""Splits, encoding, windows and anchors: from a table to what an algorithm learns from."""
