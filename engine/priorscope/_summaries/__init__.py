"""Statistics of draws, in the forms that the page, the command line and the library show."""
