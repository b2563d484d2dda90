"""Put a piece of the script on the page."""

from typing import Any

import streamlit as st

# Streamlit sends this with every piece, so it only points at the script, which the browser loads once.
# WebKit fails when several importers load one module that has a top-level await.
_LOADER = """
const script = import(`${location.origin}/live/mount.js`);
export default async (component) => (await script).mount(component);
"""


def key_of(piece: str, key: str) -> str:
    """Where the session's state has what a piece reports."""
    return f"{piece}.{key}".replace("__", "_")  # Streamlit keeps the double underscore for itself


def mount(piece: str, key: str, data: dict[str, Any] | None = None, **more: Any) -> Any:
    """`piece` names a function in mount.js."""
    component = st.components.v2.component("live", js=_LOADER, isolate_styles=False)
    return component(key=key_of(piece, key), data={"piece": piece, "key": key} | (data or {}), **more)
