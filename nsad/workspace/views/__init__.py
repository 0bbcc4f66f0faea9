"""What the pages show of a project, worked out without Streamlit."""
