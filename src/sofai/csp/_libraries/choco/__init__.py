"""PyChoco, the Python binding of the Choco solver."""
