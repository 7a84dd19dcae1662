"""What a learner's fits demand, from which follows how to spread them over threads or workers."""

from dataclasses import dataclass

from ..linalg import costs, memory, threads


@dataclass(frozen=True)
class Workload:
    """The demands of some fits of one learner to one table."""

    max_pieces: float  # more would be too short, or would stop sharing work; it may be under 1
    cells: float  # the memory that each piece works on
    allows_threads: bool = True  # False if a user's own code may run, or threads would not gain

    @classmethod
    def of_separate_fits(cls, n_fits: int, cells: float, allows_threads: bool = True) -> "Workload":
        """Return the demands of fits that share nothing, and each work on this many cells."""
        return cls(costs.max_pieces_of_loop(n_fits, cells), cells, allows_threads)

    def count_threads(self, n_items: int) -> int:
        """Return over how many threads to spread these fits, which come as `n_items` items."""
        limit = int(min(self.max_pieces, memory.max_threads(self.cells), n_items))
        return min(limit, threads.available()) if limit > 1 and self.allows_threads else 1
