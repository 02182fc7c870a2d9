"""CP-SAT, the constraint solver of OR-Tools."""
