import json

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from planloop.ui.elements import component

    component("app/grades.js")(key="probe", data={"words": st.session_state["words"]})


def test_deliveries_are_numbered_by_change():
    app, numbers = AppTest.from_function(page, default_timeout=60), []
    for words in ("a", "a", "b", "a"):
        app.session_state["words"] = words
        (element,) = app.run().get("bidi_component")
        numbers.append(json.loads(element.proto.json)["delivery"]["number"])
    assert numbers == [0, 0, 1, 2]
