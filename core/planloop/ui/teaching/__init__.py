"""The Playground and the lessons on the page. Their logic is in `planloop.teaching`."""
