"""Whether a task means what a reference does: the same steps run in both, and the same plans reach the goal.

`matching` pairs the names, `renaming` rewrites the reference in the task's, and `parts` lists where the texts then
differ. If they do, `product` and `witnesses` look for steps that show it, or for a proof that none can.
"""

from planloop.modelling.comparison.comparing import Comparison, compare
from planloop.modelling.comparison.differences import Difference
