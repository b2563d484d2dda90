"""The dashboard's routes. Start it with `logreg-lab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.live import route
from pages.parts.server import downloads
from pages.parts.server.guard import LocalOnly
from pages.parts.server.routes import PAGES, script_of
from pages.parts.server.startup import lifespan


def main() -> None:
    pages = [st.Page(script_of(name), title=name.title(), default=name == "train") for name in PAGES]
    st.navigation(pages, position="hidden").run()  # the frame draws the links, with the tab's address in them


if __name__ == "__main__":  # run as a plain script, as Streamlit's AppTest does
    main()
else:
    app = st.App(
        main, lifespan=lifespan, routes=[*route.ROUTES, *downloads.ROUTES], middleware=[Middleware(LocalOnly)]
    )
