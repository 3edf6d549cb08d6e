"""The controls, described as values that the templates turn into the browser's own."""
