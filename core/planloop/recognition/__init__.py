"""Goal recognition: which goal a plan is heading for."""

from planloop.recognition.ranking import recognize
from planloop.recognition.records import Candidate, GoalRanking
