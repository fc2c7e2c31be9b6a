"""What a lesson's line can claim of itself, beyond the figures that its text can quote."""

from planloop.diagnosis import analyse
from planloop.modelling import Evidence, find_fixes
from planloop.parsing import parse_goal
from planloop.planning.formulas import conjuncts
from planloop.planning.world import World
from planloop.search import search_of
from planloop.teaching.measures import SEARCH_SECONDS, Measures


class Claims(Measures):
    """Facts and steps are in PDDL, and lists are sorted."""

    def __init__(self, part, line):
        super().__init__(part.task, part.steps(line))
        self._goals = part.example.goals
        self._end = World(part.task, self._validation.states[-1])

    @property
    def valid(self):
        return self._validation.valid

    @property
    def feasible(self):
        return self._validation.feasible

    @property
    def unmet(self):
        """What the failing step lacks."""
        return sorted(str(each.part) for each in self._validation.unmet_preconditions)

    @property
    def facts(self):
        """Those true at the end, of the ones that can change."""
        return sorted(str(fact) for fact in self._end.state() if fact.predicate not in self._task.static_predicates)

    @property
    def goals_met(self):
        return sorted(str(part) for part in conjuncts(self._task.goal) if self._end.holds(part))

    @property
    def can_run(self):
        return sorted(map(str, self._end.applicable_steps()))

    @property
    def edits(self):
        """Those of the smallest repair, in order."""
        return [f"{each.kind} {each.step} {each.new or ''}".strip() for each in self._analysis.repair.edits]

    @property
    def slip(self):
        return self._analysis.slip

    @property
    def fix(self):
        """The first fix for saying that the last step should work, if it fails, and otherwise that it should not."""
        plan = self._validation.plan
        objection = Evidence.should_fail if self.feasible else Evidence.should_work
        return find_fixes(self._task, objection(plan, len(plan)))[0].changes[0].summary

    @property
    def fault(self):
        """The name of the validator's record."""
        return next((type(failure.fault).__name__ for failure in self._validation.failures), None)

    @property
    def landmarks(self):
        return sorted(str(landmark.fact) for landmark in self._analysis.landmarks)

    @property
    def likely(self):
        """The candidate goals with a chance of at least a quarter."""
        goals = [parse_goal(self._task, goal) for goal in self._goals]
        ranking = analyse(search_of(self._task), self._validation, seconds=SEARCH_SECONDS, goals=goals).ranking
        if ranking is None:
            return []
        ranked = zip(ranking.candidates, ranking.chances[-1], strict=True)
        return sorted(str(candidate.goal) for candidate, chance in ranked if chance >= 0.25)
