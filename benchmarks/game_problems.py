"""Games in plain Python, in the various styles that people write, for `games.py own`.

Each has the `depth` to which it is searched. Those in `HELD_OUT` were not used in tuning.
"""

from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple


class Noughts:
    """Three in a row on a 4x4 board, which is a tuple."""

    alternating, depth = True, 10
    start = (0,) * 16
    lines = tuple(
        tuple((row + i * down) * 4 + column + i * across for i in range(3))
        for row in range(4)
        for column in range(4)
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + 2 * down < 4 and 0 <= column + 2 * across < 4
    )

    def moves(self, board):
        return [cell for cell, mark in enumerate(board) if mark == 0]

    def result(self, board, cell):
        return (*board[:cell], 1 if board.count(0) % 2 == 0 else 2, *board[cell + 1 :])

    def outcome(self, board):
        for a, b, c in self.lines:
            if board[a] and board[a] == board[b] == board[c]:
                return -1
        return None if 0 in board else 0

    def evaluate(self, board):
        return 0


class Kalah:
    """Six pits and a store each, without captures or extra turns. The mover's pits come first."""

    alternating, depth = True, 11
    start = (4, 4, 4, 4, 4, 4, 0) * 2

    def moves(self, pits):
        return [pit for pit in range(6) if pits[pit]]

    def result(self, pits, pit):
        sown = list(pits)
        seeds, sown[pit] = sown[pit], 0
        for _ in range(seeds):
            pit = (pit + 1) % 13
            sown[pit] += 1
        return tuple(sown[7:] + sown[:7])

    def outcome(self, pits):
        if any(pits[:6]) and any(pits[7:13]):
            return None
        return sum(pits[:7]) - sum(pits[7:])

    def evaluate(self, pits):
        return pits[6] - pits[13]


class Knights:
    """Isolation on a 7x7 board: each knight burns its squares, and whoever is stuck loses."""

    alternating, depth = True, 14
    start = (16, 33, 1 << 16 | 1 << 33)
    jumps = tuple(
        tuple(to for to in range(49) if abs((to // 7 - at // 7) * (to % 7 - at % 7)) == 2)
        for at in range(49)
    )

    def free(self, at, burnt):
        return [to for to in self.jumps[at] if not burnt >> to & 1]

    def moves(self, state):
        return self.free(state[0], state[2])

    def result(self, state, to):
        return state[1], to, state[2] | 1 << to

    def outcome(self, state):
        return None if self.free(state[0], state[2]) else -100

    def evaluate(self, state):
        return len(self.free(state[0], state[2])) - len(self.free(state[1], state[2]))


SIDE = 6
COMPASS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


class Othello:
    """On 6x6. The board is a tuple of rows, and a player who cannot place a disc passes."""

    depth = 10
    start = (
        tuple(
            tuple((1 if r == c else -1) if {r, c} <= {2, 3} else 0 for c in range(SIDE))
            for r in range(SIDE)
        ),
        1,
    )

    def flips(self, board, player, row, column):
        flipped = []
        for dr, dc in COMPASS:
            r, c, run = row + dr, column + dc, []
            while 0 <= r < SIDE and 0 <= c < SIDE and board[r][c] == -player:
                run.append((r, c))
                r, c = r + dr, c + dc
            if run and 0 <= r < SIDE and 0 <= c < SIDE and board[r][c] == player:
                flipped.extend(run)
        return flipped

    def placements(self, board, player):
        return [
            (r, c)
            for r in range(SIDE)
            for c in range(SIDE)
            if board[r][c] == 0 and self.flips(board, player, r, c)
        ]

    def max_to_move(self, state):
        return state[1] == 1

    def moves(self, state):
        return self.placements(*state) or [None]

    def result(self, state, move):
        board, player = state
        if move is None:
            return board, -player
        rows = [list(row) for row in board]
        for r, c in [move, *self.flips(board, player, *move)]:
            rows[r][c] = player
        return tuple(tuple(row) for row in rows), -player

    def outcome(self, state):
        board, player = state
        if self.placements(board, player) or self.placements(board, -player):
            return None
        return 100 * self.evaluate(state)

    def evaluate(self, state):
        return sum(sum(row) for row in state[0])


class Pawns(NamedTuple):
    board: str
    turn: str


class Breakthrough:
    """On 6x6. The board is a string, and a move is a pair of places in it."""

    depth = 7
    start = Pawns("b" * 12 + "." * 12 + "w" * 12, "w")

    def max_to_move(self, state):
        return state.turn == "w"

    def moves(self, state):
        ahead = -1 if state.turn == "w" else 1
        for at, piece in enumerate(state.board):
            if piece == state.turn:
                row, column = divmod(at, SIDE)
                for aside in (-1, 0, 1):
                    if 0 <= column + aside < SIDE:
                        to = (row + ahead) * SIDE + column + aside
                        if state.board[to] == "." or (aside and state.board[to] != piece):
                            yield at, to

    def result(self, state, move):
        cells = list(state.board)
        cells[move[0]], cells[move[1]] = ".", state.turn
        return Pawns("".join(cells), "b" if state.turn == "w" else "w")

    def outcome(self, state):
        if "w" in state.board[:SIDE] or "b" not in state.board:
            return 100
        if "b" in state.board[-SIDE:] or "w" not in state.board:
            return -100
        return None

    def evaluate(self, state):
        return state.board.count("w") - state.board.count("b")


class Hex:
    """On 5x5. Each player's stones are a set of cells, and a flood fill looks for a chain."""

    depth, size = 7, 5
    start = (frozenset(), frozenset())
    steps = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))

    def max_to_move(self, state):
        return len(state[0]) == len(state[1])

    def moves(self, state):
        taken = state[0] | state[1]
        return [(r, c) for r in range(self.size) for c in range(self.size) if (r, c) not in taken]

    def result(self, state, cell):
        red, blue = state
        return (red | {cell}, blue) if self.max_to_move(state) else (red, blue | {cell})

    def reach(self, stones, axis):
        """How far the chains from the first edge go."""
        edge = [(0, i) if axis == 0 else (i, 0) for i in range(self.size)]
        stack = [cell for cell in edge if cell in stones]
        seen = set(stack)
        while stack:
            r, c = stack.pop()
            for dr, dc in self.steps:
                cell = (r + dr, c + dc)
                if cell in stones and cell not in seen:
                    seen.add(cell)
                    stack.append(cell)
        return max((cell[axis] + 1 for cell in seen), default=0)

    def outcome(self, state):
        if self.reach(state[0], 0) == self.size:
            return 100
        return -100 if self.reach(state[1], 1) == self.size else None

    def evaluate(self, state):
        return self.reach(state[0], 0) - self.reach(state[1], 1)


@dataclass(frozen=True)
class Sheet:
    drawn: frozenset = frozenset()
    lead: int = 0
    first_to_move: bool = True


class Boxes:
    """Dots and boxes on 3x3. Whoever closes a box moves again."""

    depth = 7
    start = Sheet()
    edges = tuple(edge for i in range(4) for j in range(3) for edge in (("h", i, j), ("v", j, i)))

    def max_to_move(self, sheet):
        return sheet.first_to_move

    def moves(self, sheet):
        return [edge for edge in self.edges if edge not in sheet.drawn]

    def is_closed(self, drawn, r, c):
        sides = [("h", r, c), ("h", r + 1, c), ("v", r, c), ("v", r, c + 1)]
        return all(side in drawn for side in sides)

    def result(self, sheet, edge):
        kind, r, c = edge
        drawn = sheet.drawn | {edge}
        beside = [(r, c), (r - 1, c) if kind == "h" else (r, c - 1)]
        closed = sum(self.is_closed(drawn, *box) for box in beside)
        if not closed:
            return replace(sheet, drawn=drawn, first_to_move=not sheet.first_to_move)
        lead = sheet.lead + (closed if sheet.first_to_move else -closed)
        return replace(sheet, drawn=drawn, lead=lead)

    def outcome(self, sheet):
        return sheet.lead if len(sheet.drawn) == len(self.edges) else None

    def evaluate(self, sheet):
        return sheet.lead


class Nim:
    """The heaps are kept sorted, and an empty one is dropped."""

    alternating, depth = True, 6
    start = (2, 3, 5, 7, 8, 9)

    def moves(self, heaps):
        return [(at, take) for at, heap in enumerate(heaps) for take in range(1, heap + 1)]

    def result(self, heaps, move):
        at, take = move
        left = list(heaps)
        left[at] -= take
        return tuple(sorted(heap for heap in left if heap))

    def outcome(self, heaps):
        return None if heaps else -100

    def evaluate(self, heaps):
        return sum(heaps) % 4 - len(heaps)


class Columns:
    """Connect Four. A column is a tuple that grows, and the last move is kept to look around."""

    depth = 11
    start = (((),) * 7, "X", None)

    def max_to_move(self, state):
        return state[1] == "X"

    def moves(self, state):
        return [c for c in (3, 2, 4, 1, 5, 0, 6) if len(state[0][c]) < 6]

    def result(self, state, c):
        columns, player, _ = state
        columns = (*columns[:c], (*columns[c], player), *columns[c + 1 :])
        return columns, "O" if player == "X" else "X", c

    def run(self, columns, c, r, dc, dr):
        disc, length = columns[c][r], 0
        c, r = c + dc, r + dr
        while 0 <= c < 7 and 0 <= r < len(columns[c]) and columns[c][r] == disc:
            c, r, length = c + dc, r + dr, length + 1
        return length

    def outcome(self, state):
        columns, player, last = state
        if last is None:
            return None
        top = len(columns[last]) - 1
        for dc, dr in ((1, 0), (0, 1), (1, 1), (1, -1)):
            if self.run(columns, last, top, dc, dr) + self.run(columns, last, top, -dc, -dr) >= 3:
                return 1000 if player == "O" else -1000
        return 0 if all(len(column) == 6 for column in columns) else None

    def evaluate(self, state):
        return sum(
            (3 - abs(c - 3)) * (column.count("X") - column.count("O"))
            for c, column in enumerate(state[0])
        )


class Domineering:
    """On 6x6. The state is the set of free cells, and whether the next domino is upright."""

    alternating, depth = True, 6
    start = (frozenset((r, c) for r in range(6) for c in range(6)), True)

    def places(self, free, is_upright):
        dr, dc = (1, 0) if is_upright else (0, 1)
        return [((r, c), (r + dr, c + dc)) for r, c in sorted(free) if (r + dr, c + dc) in free]

    def moves(self, state):
        return self.places(*state)

    def result(self, state, domino):
        return state[0] - set(domino), not state[1]

    def outcome(self, state):
        return None if self.places(*state) else -100

    def evaluate(self, state):
        free, is_upright = state
        return len(self.places(free, is_upright)) - len(self.places(free, not is_upright))


class Stone(Enum):
    BLACK, WHITE = 1, 2

    @property
    def other(self):
        return Stone.WHITE if self is Stone.BLACK else Stone.BLACK


@dataclass(frozen=True)
class Grid:
    cells: tuple
    turn: Stone

    def placed(self, at):
        return Grid((*self.cells[:at], self.turn, *self.cells[at + 1 :]), self.turn.other)


class Gomoku:
    """Four in a row on 5x5. A cell is None or a member of an enum."""

    alternating, depth = True, 5
    start = Grid((None,) * 25, Stone.BLACK)
    lines = tuple(
        [(r + i * dr) * 5 + c + i * dc for i in range(4)]
        for r in range(5)
        for c in range(5)
        for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1))
        if r + 3 * dr < 5 and 0 <= c + 3 * dc < 5
    )

    def moves(self, grid):
        return [at for at in range(25) if grid.cells[at] is None]

    def result(self, grid, at):
        return grid.placed(at)

    def outcome(self, grid):
        mover = grid.turn.other
        if any(all(grid.cells[at] is mover for at in line) for line in self.lines):
            return -1.0
        return None if None in grid.cells else 0.0

    def evaluate(self, grid):
        score = 0
        for line in self.lines:
            stones = [grid.cells[at] for at in line]
            mine, theirs = stones.count(grid.turn), stones.count(grid.turn.other)
            if not (mine and theirs):
                score += mine * mine - theirs * theirs
        return score / 1000


class Chomp:
    """A bar of 5x7, as the lengths of its rows. Whoever is left with the corner loses."""

    alternating, depth = True, 10
    start = (7,) * 5

    def moves(self, rows):
        return [(r, c) for r, length in enumerate(rows) for c in range(length) if r or c]

    def result(self, rows, bite):
        r, c = bite
        return rows[:r] + tuple(min(length, c) for length in rows[r:])

    def outcome(self, rows):
        return -100 if sum(rows) == 1 else None

    def evaluate(self, rows):
        return abs(rows[0] - sum(1 for length in rows if length))


class Mancala:
    """Kalah with its captures and extra turns. Each side's pits stay where they are."""

    depth = 10
    start = ((4, 4, 4, 4, 4, 4, 0) * 2, 0)

    def max_to_move(self, state):
        return state[1] == 0

    def moves(self, state):
        pits, player = state
        return [pit for pit in range(7 * player, 7 * player + 6) if pits[pit] > 0]

    def result(self, state, pit):
        pits, player = list(state[0]), state[1]
        store, seeds = 7 * player + 6, pits[pit]
        pits[pit] = 0
        while seeds:
            pit = (pit + 1) % 14
            if pit != 19 - store:
                pits[pit] += 1
                seeds -= 1
        if pit == store:
            return tuple(pits), player
        if pit // 7 == player and pits[pit] == 1 and pits[12 - pit]:
            pits[store] += pits[12 - pit] + 1
            pits[pit] = pits[12 - pit] = 0
        return tuple(pits), 1 - player

    def outcome(self, state):
        pits = state[0]
        if sum(pits[:6]) == 0 or sum(pits[7:13]) == 0:
            return sum(pits[:7]) - sum(pits[7:])
        return None

    def evaluate(self, state):
        return state[0][6] - state[0][13]


TUNED = (Noughts, Kalah, Knights, Othello, Breakthrough, Hex, Boxes, Nim, Columns, Mancala)
HELD_OUT = (Domineering, Gomoku, Chomp)
