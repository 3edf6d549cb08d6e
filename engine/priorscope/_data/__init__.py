"""From a bundled name, a file or a data frame to the arrays that a model is fitted to."""
