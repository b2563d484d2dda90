"""Put a piece of the script on the page."""

from typing import Any

import streamlit as st

# Streamlit sends this with every piece, so it only points at the script, which the browser loads once.
# WebKit fails when several importers load one module that has a top-level await.
_LOADER = """
const script = import(`${location.origin}/live/mount.js`);
export default async (component) => (await script).mount(component);
"""


def mount(piece: str, key: str, data: dict[str, Any] | None = None, **more: Any) -> Any:
    """`piece` names a function in mount.js."""
    component = st.components.v2.component("live", js=_LOADER, isolate_styles=False)
    name = f"{piece}.{key}".replace("__", "_")  # Streamlit keeps the double underscore for itself
    return component(key=name, data={"piece": piece, "key": key} | (data or {}), **more)
