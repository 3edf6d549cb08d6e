"""From a file or a frame to a table whose columns each hold numbers or text."""
