"""The cube as a cursor for IDA*, guided by one pattern database along each of its three axes."""

from __future__ import annotations

from goalward.core.cursor import Cursor
from goalward.domains.cube.coordinates import ALL_MOVES, packed_cubes
from goalward.domains.cube.databases import Database
from goalward.domains.cube.facelets import MOVES, apply
from goalward.domains.cube.pieces import SLOTS, STICKERS, cube_of, move_cubes
from goalward.domains.cube.sequences import NO_MOVE, Followers
from goalward.domains.cube.symmetry import UPRIGHT, seen_through
from goalward.native import memory
from goalward.native.memory import Buffer


class CubeCursor(Cursor):
    """`nodes` has the database's node on each axis, for each depth; `made` has the moves."""

    compiled = True
    max_moves = 18

    def __init__(self, database: Database) -> None:
        self.database, self.followers = database.duplicate(), Followers(ALL_MOVES)
        self.turns = packed_cubes(move_cubes())
        self.cube = memory.zeros("B", STICKERS)
        self.nodes, self.made = memory.zeros("q", 3 * 32), memory.filled("B", 32, NO_MOVE)
        self.children = memory.zeros("q", 3 * 18)
        self.depth, self._start = 0, ""

    def place(self, state: str) -> None:
        cube = cube_of(state)
        self.cube[:], self.depth, self._start = memoryview(cube), 0, state
        for axis in range(3):
            seen = memoryview(seen_through(UPRIGHT * axis, cube))
            self.nodes[axis] = self.database.node_of(seen, UPRIGHT * axis)

    def state(self) -> str:
        return apply(self._start, [MOVES[move] for move in self.made[1 : self.depth + 1]])

    def moves(self) -> Buffer:
        # Nearly every lookup misses the cache, so all of them are started before any is read.
        moves = self.followers.after(self.made[self.depth])
        for axis in range(3):
            node = self.nodes[3 * self.depth + axis]
            for move in moves:
                child = self.database.after(node, move)
                self.children[3 * move + axis] = child
                self.database.prefetch(child)
        return moves

    def estimate(self, move: int) -> int:
        return self._bound(self.children[3 * move : 3 * move + 3])

    def heuristic(self) -> int:
        return self._bound(self.nodes[3 * self.depth : 3 * self.depth + 3])

    def make(self, move: int) -> None:
        for at in range(3 * self.depth, 3 * self.depth + 3):
            self.nodes[at + 3] = self.database.after(self.nodes[at], move)
        self.depth += 1
        self.made[self.depth] = move

    def undo(self, move: int) -> None:
        self.depth -= 1

    def is_goal(self) -> bool:
        if not self.database.is_solved(self.nodes[3 * self.depth]):
            return False
        for slot in range(SLOTS):
            place = slot
            for step in range(self.depth, 0, -1):
                place = self.turns[STICKERS * self.made[step] + place]
            if self.cube[place] != slot:
                return False
        return True

    def is_cramped(self) -> bool:
        return self.depth + 1 >= len(self.made)

    def make_room(self) -> None:
        if self.is_cramped():
            self.nodes = memory.grown(self.nodes, 2 * len(self.nodes), len(self.nodes))
            self.made = memory.grown(self.made, 2 * len(self.made), len(self.made))

    def _bound(self, nodes: Buffer) -> int:
        a, b = self.database.distance(nodes[0]), self.database.distance(nodes[1])
        c = self.database.distance(nodes[2])
        # A solution's last move does nothing for its own axis, which was thus solved a move sooner.
        least = min(a, b, c)
        return max(a, b, c, least + (least > 0))
