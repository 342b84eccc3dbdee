"""The controls of each page and each model family."""
