"""The stated baseline of the grid's speed: the same agents in plain NumPy.

It is given S2's scores, so neither side's time includes the initial reinforcement learning.
"""

import numpy as np

OFFSETS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
CONTRAST = np.where(np.eye(8, dtype=bool), 1.0, -1 / 7)


def mdft(scores, settings, rng):
    b = settings.b
    form = np.array([[b + 1, b - 1], [b - 1, b + 1]]) / 2
    difference = scores[:, None] - scores[None]
    distance = ((difference @ form) * difference).sum(axis=2)
    feedback = np.eye(8) - settings.phi2 * np.exp(-settings.phi1 * distance**2)
    preference, steps = np.zeros(8), 0
    while preference.max() < settings.mdft_threshold:
        weights = np.zeros(2)
        weights[int(rng.random() >= settings.attention)] = 1
        noise = rng.standard_normal(8)
        preference = feedback @ preference + CONTRAST @ scores @ weights + CONTRAST @ noise
        steps += 1
    return int(preference.argmax()), steps


class Baseline:
    def __init__(self, grid, scores, settings, seed=0):
        self.grid, self.settings, self.rng = grid, settings, np.random.default_rng(seed)
        shape = grid.cells.shape
        self.scores = scores.reshape(*shape, 8, 2)
        self.counts, self.returns = np.zeros((2, *shape, 8))
        self.slow_counts, self.slow_returns, self.so_far = np.zeros((3, *shape))
        self.slow_moves = self.slow_time = self.reflection = 0.0

    def run(self, mode):
        """Each trajectory as a list of (cell, move made, reward, time, whether S2 chose)."""
        every = self.settings.reflect_every
        trajectories = []
        for number in range(1, self.settings.trajectories + 1):
            moves, end = self.walk(mode, self.grid.start, self.settings.max_moves)
            trajectories.append(moves)
            if end == self.grid.goal and mode != "s2":
                self.learn(moves)
            if mode == "sofai" and number % every == 0:
                self.reflect(trajectories[-round(every * self.settings.reflect_share) :])
        return trajectories

    def walk(self, mode, cell, most):
        moves, so_far, left = [], 0.0, self.settings.work_limit
        while cell != self.grid.goal and len(moves) < most:
            slow, steps = mode == "s2", 0
            if not slow:
                move, confidence = self.s1(cell)
                slow = mode == "sofai" and self.calls_s2(cell, move, confidence, so_far, left)
            if slow:
                move, steps = mdft(self.scores[cell], self.settings, self.rng)
            if self.rng.random() < self.settings.slip:
                move = int(self.rng.integers(8))
            landing, reward = self.step(cell, move)
            moves.append((cell, move, reward, 1 + steps, slow))
            cell, so_far, left = landing, so_far + reward, left - 1 - steps
        return moves, cell

    def step(self, cell, move):
        settings, (height, width) = self.settings, self.grid.cells.shape
        constrained = move in self.grid.constrained_moves
        reward = settings.constrained_move_penalty if constrained else settings.move_penalty
        landing = (cell[0] + OFFSETS[move][0], cell[1] + OFFSETS[move][1])
        if not (0 <= landing[0] < height and 0 <= landing[1] < width):
            return cell, reward
        if landing == self.grid.goal:
            return landing, reward + settings.goal_reward
        penalties = (0, settings.plain_penalty, settings.blue_penalty, settings.green_penalty)
        return landing, reward + penalties[self.grid.cells[landing]]

    def s1(self, cell):
        counts = self.counts[cell]
        if not counts.any():
            return int(self.rng.integers(8)), 0.0
        move = int(np.where(counts, self.returns[cell], -np.inf).argmax())
        return move, counts[move] / counts.sum()

    def calls_s2(self, cell, move, confidence, so_far, left):
        settings, stored = self.settings, self.counts[cell].sum()
        if (
            stored >= settings.min_experience
            and confidence >= settings.min_confidence
            and self.so_far[cell] / stored <= settings.min_reward_ratio * so_far
        ):
            return False
        expected = self.slow_time / max(self.slow_moves, 1)
        if left <= 0 or expected > left:
            return False
        gain = 1.0
        if self.slow_counts[cell] >= settings.s2_trials and self.counts[cell][move]:
            fast = self.returns[cell][move]
            slow = self.slow_returns[cell] / self.slow_counts[cell]
            gain = (slow - fast) / (settings.goal_reward - fast)
        return gain > expected / left * (1 - self.reflection)

    def learn(self, moves):
        so_far, ahead = total(moves), 0.0
        for cell, move, reward, time, slow in reversed(moves):
            so_far, to_goal = so_far - reward, reward + ahead
            self.counts[cell][move] += 1
            self.returns[cell][move] = to_goal
            self.so_far[cell] += so_far
            if slow:
                self.slow_counts[cell] += 1
                self.slow_returns[cell] += to_goal
                self.slow_moves, self.slow_time = self.slow_moves + 1, self.slow_time + time
            ahead = self.returns[cell][self.counts[cell] > 0].max()

    def reflect(self, recent):
        rebuilt = 0.0
        for moves in recent:
            kept = next((at for at, (*_, slow) in enumerate(moves) if not slow), len(moves))
            rebuilt += total(moves[:kept])
            if kept < len(moves):
                rebuilt += total(self.walk("s2", moves[kept][0], self.settings.max_moves - kept)[0])
        actual = sum(map(total, recent))
        span = len(recent) * self.settings.goal_reward - actual
        self.reflection = np.clip((rebuilt - actual) / span, 0, 1)


def total(moves):
    return sum(reward for _, _, reward, _, _ in moves)
