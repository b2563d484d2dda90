"""The dashboard's routes. Start it with `logreg-lab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from logreg_core.locations import ROOT
from pages.parts.startup import lifespan

PAGES = ("train", "compare", "inspect", "model", "data", "sweep", "lessons", "primer", "history")


def main() -> None:
    pages = [
        st.Page(ROOT / "pages" / f"{name}.py", title=name.title(), default=name == "train") for name in PAGES
    ]
    st.navigation(pages, position="top").run()


if __name__ == "__main__":  # run as a plain script, as Streamlit's AppTest does
    main()
else:
    # Streamlit checks the Host name of its WebSocket only; this covers every other request.
    local_only = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
    app = st.App(main, lifespan=lifespan, middleware=[local_only])
