"""The least that a Streamlit page with a button and two Plotly charts can be."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.sidebar.button("Train")
for column, mode in zip(st.columns(2), ("lines", "markers"), strict=True):
    x, y = np.random.default_rng().random((2, 100))
    column.plotly_chart(go.Figure(go.Scatter(x=np.sort(x), y=y, mode=mode)))
