"""Goal recognition: which goal a plan is heading for."""

from planloop.recognition.candidates import Candidate
from planloop.recognition.ranking import GoalRanking, recognize
