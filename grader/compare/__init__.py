"""Comparisons of a student's value with the expected one, and the sentences they give."""
