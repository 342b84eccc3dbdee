"""Guided lessons and the glossary. Both are data files."""
