"""The ground task, its mutexes, and the part of it that bears on the goal."""
