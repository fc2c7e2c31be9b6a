"""What the app does between clicks: visitors, their tasks and their runs. Nothing here imports Streamlit."""

from planloop.ui.service.choices import Choice
from planloop.ui.service.drafts import Drafts
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.jobs import Job, JobKind, explain
from planloop.ui.service.site import Site
from planloop.ui.service.tasks import TaskChange, Typing, new_task_id
from planloop.ui.service.visitor import CUT_SHORT, Visitor
