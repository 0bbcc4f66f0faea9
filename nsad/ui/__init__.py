"""What the pages are made of. Nothing else in the package imports Streamlit."""
