"""The cheapest way to divide things in two, by Dinic's maximum flow."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable

Bond = tuple[Collection[Hashable], int]
"""Some things, and what it costs if they are not all on one side."""


def side_of(source: Hashable, sink: Hashable, bonds: Iterable[Bond]) -> set[Hashable]:
    """The smallest side with `source` and without `sink`, among the cheapest divisions."""
    network = _Network()
    for members, cost in bonds:
        way_in, way_out = object(), object()
        network.room[way_in][way_out], network.room[way_out][way_in] = cost, 0
        for member in members:
            network.room[member] |= {way_in: math.inf, way_out: 0}
            network.room[way_in][member], network.room[way_out][member] = 0, math.inf
    while sink in (distances := network.distances(source)):
        network.fill(source, sink, distances)
    return set(distances)


class _Network:
    def __init__(self) -> None:
        self.room = defaultdict[Hashable, dict[Hashable, float]](dict)

    def distances(self, source: Hashable) -> dict[Hashable, int]:
        found, queue = {source: 0}, [source]
        for here in queue:
            for there, room in self.room[here].items():
                if room and there not in found:
                    found[there] = found[here] + 1
                    queue.append(there)
        return found

    def fill(self, source: Hashable, sink: Hashable, distances: dict[Hashable, int]) -> None:
        """Send flow until every shortest path is full."""
        untried = {
            here: [there for there in self.room[here] if distances.get(there) == distance + 1]
            for here, distance in distances.items()
        }
        path = [source]
        while path:
            if (here := path[-1]) == sink:
                edges = list(itertools.pairwise(path))
                flow = min(self.room[a][b] for a, b in edges)
                for a, b in edges:
                    self.room[a][b] -= flow
                    self.room[b][a] += flow
                path = [source]
            elif not (onward := untried[here]):
                path.pop()
            elif self.room[here][onward[-1]] and (onward[-1] == sink or untried[onward[-1]]):
                path.append(onward[-1])
            else:
                onward.pop()
