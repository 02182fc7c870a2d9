"""Watches a model that uses PyChoco."""
