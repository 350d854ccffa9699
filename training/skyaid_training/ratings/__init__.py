"""Raters' scores, as spreadsheets, ELAN and BORIS save them."""
