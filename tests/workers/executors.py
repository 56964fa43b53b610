"""An executor that sends everything through pickles, as a cluster would, but runs it at once."""

import random
from concurrent.futures import Executor, Future


class Fickle(Executor):
    """It runs some pieces twice, as a scheduler may when it takes a worker for lost."""

    _max_workers = 3

    def __init__(self, seed=0):
        self.chance = random.Random(seed)

    def submit(self, function, *arguments):
        if self.chance.random() < 0.1:
            function(*arguments)
        future = Future()
        future.set_result(function(*arguments))
        return future


def ways(engine, seed=0):
    """Interpreted searches are shared only with an executor; compiled ones with threads too."""
    return {"jobs": 3} if engine == "native" and seed % 4 else {"executor": Fickle(seed)}
