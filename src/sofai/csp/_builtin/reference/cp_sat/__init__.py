"""The reference models for CP-SAT. Each is a whole file, as it runs alone in the sandbox."""
