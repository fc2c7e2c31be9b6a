"""The ground task, its mutexes, and the budgets that limit all search."""

from planloop.grounding.budget import GRACE, Budget, OutOfTimeError, TooLargeError
