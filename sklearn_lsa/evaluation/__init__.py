"""Tune the dimensions, and judge scores against the raters'."""
