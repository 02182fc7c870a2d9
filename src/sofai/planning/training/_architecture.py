"""The sizes of a compact Plansformer. csrc/training/backpropagation.h defines the network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """The defaults keep a pass under about a million multiply-adds on a small problem."""

    layers: int = 4  # how many relations away a token can see
    counts: int = 1  # neighbours are counted up to this
    width: int = 32  # this and `hidden` are multiples of 32
    hidden: int = 64
    summary: int = 16
    inbox: int = 128  # about the width of a token's messages from all relations together
    takes_advice: bool = False
    sees_chains: bool = False

    def message(self, relations: int) -> int:
        """The width of one relation's message: a multiple of 4, which suits vector instructions."""
        even_share = 4 * round(self.inbox / relations / 4)
        return max(4, min(self.width, even_share))
