"""An LLM as a fast or a slow solver, for any problem."""

from sofai.llm._solver import Solver

__all__ = ["Solver"]
