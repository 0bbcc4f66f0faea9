"""Start with `nsad app` or `streamlit run app.py`. The pages are in pages/."""

from nsad.ui.shared import steps

steps.LOAD.go()
