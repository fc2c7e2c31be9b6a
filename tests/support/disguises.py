"""The same task under other names, with its parts and its arguments in another order."""

from dataclasses import replace
from random import Random

from planloop.modelling.comparison.renaming import in_names_of, signatures
from planloop.planning.domain import Domain, Problem
from planloop.planning.task import Task


def disguised(task, seed):
    random, pairs = Random(seed), {}
    for symbol, parameters in signatures(task).items():
        if symbol.kind != "type" and symbol.name != "total-cost":
            pairs[symbol] = new = symbol._replace(name=f"n{random.randrange(10**9)}")
            for old_place, new_place in enumerate(random.sample(range(len(parameters)), len(parameters))):
                pairs[symbol._replace(place=old_place)] = new._replace(place=new_place)
    renamed = in_names_of(Task(Domain("none"), Problem("none", "none")), task, pairs)
    domain, problem = renamed.domain, renamed.problem

    def shuffled(mapping):
        return dict(sorted(mapping.items()))

    domain = replace(domain, **{key: shuffled(getattr(domain, key)) for key in ("actions", "predicates", "constants")})
    return Task(domain, replace(problem, objects=shuffled(problem.objects), init=tuple(sorted(problem.init))))
