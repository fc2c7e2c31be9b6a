"""Mutexes: pairs of facts that can never hold together (the h² test of Haslum and Geffner)."""

from planloop.budget import Budget
from planloop.grounding.ground_task import GroundTask, bits, union


class Mutexes:
    """Grows the pairs that might hold together, from one state, until no step gives a new one.

    Any other pair is proved mutex. If some operator forbids fact n, then "n is false" takes part as fact `size` + n.
    To stay sound it keeps too many pairs: derived facts are ignored, and every conditional effect adds its facts but
    deletes none.
    """

    def __init__(self, task: GroundTask, state: int, budget: Budget) -> None:
        self._basic = task.facts & ~task.derived
        negated = union(operator.forbids for operator in task.operators) & self._basic

        def literals(true: int, false: int) -> int:
            return true & self._basic | (false & negated) << task.size

        self._reached = literals(state, ~state)
        count = task.size + negated.bit_length()
        self._partners = [self._reached if self._reached >> fact & 1 else 0 for fact in range(count)]
        steps = []
        for operator in budget.paced(task.operators, each=5):
            needs = literals(operator.needs, operator.forbids)
            gone = operator.deletes | union(effect.deletes for effect in operator.conditional)
            come = operator.adds | union(effect.adds for effect in operator.conditional)
            adds = literals(come, gone & ~operator.adds)
            steps.append((needs, bits(needs), adds, bits(adds), ~literals(operator.deletes, operator.adds)))
        growing = True
        while growing:
            growing = False
            for needs, needed, adds, added, spared in budget.paced(steps, 64, 3 + count / 200):
                compatible = self._compatible_with(needed)
                if compatible & needs == needs:
                    self._reached |= adds
                    for fact in added:
                        growing |= self._pair(fact, compatible & spared | adds, budget)

    def allow(self, facts: int) -> bool:
        """False proves that the facts never all hold at once."""
        facts &= self._basic
        return self._compatible_with(bits(facts)) & facts == facts

    def _compatible_with(self, facts: list[int]) -> int:
        partners = self._reached
        for fact in facts:
            partners &= self._partners[fact]
        return partners

    def _pair(self, fact: int, others: int, budget: Budget) -> bool:
        """Records that the fact may hold with each of the others. Returns whether any of that is new."""
        fresh = others & ~self._partners[fact]
        if fresh:
            budget.check(fresh.bit_count() * (0.15 + len(self._partners) / 25_000))
            self._partners[fact] |= fresh
            for other in bits(fresh):
                self._partners[other] |= 1 << fact
        return bool(fresh)
