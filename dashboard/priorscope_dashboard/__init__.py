"""The page and the command line. Only the `priorscope` command is public."""
