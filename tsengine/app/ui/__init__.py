"""The Streamlit side: the only package that imports it."""
