"""States, goals and graphs as self-contained SVG."""

from planloop.pictures.causal_graph import draw_causal_links
from planloop.pictures.landmarks import draw_landmarks
from planloop.pictures.state_space import draw_state_space
from planloop.pictures.states import Frames, draw_goal, draw_state, draw_trace
from planloop.pictures.svg import PICTURE_STYLE
