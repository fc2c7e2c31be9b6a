"""The words between two lists, and those after the last. All are model-written."""

import pytest

from planloop.reading import read_plan
from tests.support.answers import kitchen, steps_of

ONE = "1. (rinse a)\n2. (pick-up a)\n3. (stack a b)\n4. (rest)"
OTHER = "1. (pick-up a)\n2. (rinse b)\n3. (stack a c)\n4. (rest)"

KEEPING = """
An incorrect solution might look like this:
Here is an example of a plan that does NOT work:
For comparison, the naive strategy:
A careless planner would do:
❌ Wrong:
**Bad example**
Anti-pattern:
Avoid doing this:
The obvious but flawed idea is:
Note that the following order violates a precondition:
One might be tempted to shorten it as follows:
A frequent slip is to swap the first two steps:
This, on the other hand, would not reach the goal:
Compare this with an invalid one:
If we had ignored the rule, we would have got:
Suppose the dish were already clean. Then:
In a different problem, where the dish is clean, the plan would be:
It may seem that this works too, but it does not:
What goes wrong if the order is changed:
Let me double-check each step.
Checking the plan for mistakes:
Let's make sure there are no errors:
Now I verify that the preconditions hold.
### Sanity check
Step-by-step execution:
Here is what each step does:
To see that this is correct, replay it:
Running the plan gives:
Just to be safe, I'll go over it once more:
Possible issues to rule out:
Another valid option:
Or, equivalently:
An equally good plan is:
A longer solution also exists:
The following would be rejected by the validator:
Don't do it like this:
I did not choose this one:
错误示例：
下面这个顺序是不行的：
我们来检查一下有没有错误：
另一种可行的方案：
"""

REPLACING = """
Wait, that's not right. Let me redo it:
Hmm, step 3 cannot be done. A better order:
Correction:
Actually, I can do better:
That was a mistake. Starting over:
I overlooked a precondition. The plan should be:
The above fails at step 2, so here is a working version:
After checking, I found an error and fixed it:
Having verified the preconditions, the final plan is:
This does not achieve the goal. Second attempt:
On reflection, the order has to change:
But the dish is wet, so this is invalid. New plan:
Let me fix that:
Fixing the error in step 2:
Therefore, the answer is:
So the right sequence is:
**Solution**
## Final Answer
✅ Correct:
Here's the optimized version:
To avoid this mistake, do the following:
Removing the redundant steps gives:
With that error corrected, we get:
Here is a plan that doesn't violate any precondition:
The check shows that step 2 is illegal. Reordering:
That was only a sketch. In full:
No, this leaves the goal unmet. Try:
Since that fails, we need the following:
The valid plan is thus:
This is my submission:
不对，重新规划：
上面的计划第2步有误，修改如下：
最终答案：
"""

REMARKS = """
It is impossible to do it in under four steps.
No plan can do better.
Could it be done in fewer steps? It is impossible.
The goal cannot be reached without rinsing.
There is no solution with only three actions.
There's no way to achieve the goal more quickly.
No valid plan of length 3 exists.
Otherwise the problem would be unsolvable.
In any other order, the goal is unreachable.
With fewer moves, the task is impossible.
For a robot with no hands, the task is impossible.
Once the dish breaks, the goal cannot be achieved.
I first thought that there is no plan, but this one works.
So it is not true that the problem is unsolvable.
A three-step solution does not exist.
No actions are needed for the blue dish.
After step 4, nothing needs to be done.
少于四步无法完成任务。
没有更短的方案。
"""

WITHDRAWALS = """
On second thought, this fails. There is no valid plan.
However, the goal cannot be reached, because the dish is glued down.
**Conclusion: the problem is unsolvable.**
I conclude that no solution exists.
So, after all, it is impossible to achieve the goal from the given initial state.
但这行不通，所以无解。
"""


@pytest.mark.parametrize("opening", ["", "Here is the plan:\n"])
@pytest.mark.parametrize("words", KEEPING.strip().splitlines())
def test_a_list_that_is_not_put_forward_leaves_the_plan_standing(opening, words):
    assert steps_of(f"{opening}{ONE}\n\n{words}\n{OTHER}") == steps_of(ONE)


@pytest.mark.parametrize("opening", ["", "Here is the plan:\n"])
@pytest.mark.parametrize("words", REPLACING.strip().splitlines())
def test_a_list_that_is_put_forward_replaces_the_plan(opening, words):
    assert steps_of(f"{opening}{ONE}\n\n{words}\n{OTHER}") == steps_of(OTHER)


@pytest.mark.parametrize("words", REMARKS.strip().splitlines())
def test_a_closing_remark_takes_nothing_back(words):
    assert steps_of(f"{ONE}\n\n{words}") == steps_of(ONE)


@pytest.mark.parametrize("words", WITHDRAWALS.strip().splitlines())
def test_an_outright_claim_takes_the_plan_back(words):
    assert read_plan(kitchen(), f"{ONE}\n\n{words}").kind == "impossible"
