"""A run as the stepper's data, and as one HTML file."""

from planloop.viewer.assets import asset, join_script
from planloop.viewer.page import export_html, notebook_html
from planloop.viewer.runs import file_name, view_run
