"""Heuristics, goal distances, landmarks and Solve. The only caller of outside planners."""

from planloop.search.metrics import distance_unit, is_better, measures_metric
from planloop.search.records import Landmark, Method, Reachability
from planloop.search.solving import Solution, solve
from planloop.search.state_space import StateSpace
from planloop.search.task_search import TaskSearch, search_of
