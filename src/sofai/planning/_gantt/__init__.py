"""The Gantt chart of a timed plan, with its lanes, windows and critical path."""
