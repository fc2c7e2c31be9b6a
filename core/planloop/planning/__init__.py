"""Tasks, states, formulas and the semantics of actions, with numbers and time.

Other packages import from these modules by name. To learn them, read `formulas`, `expressions` and `effects`, which
make up a `domain`; then `task` and `plan`; and then `world`, which applies a step to a `state`.
"""
