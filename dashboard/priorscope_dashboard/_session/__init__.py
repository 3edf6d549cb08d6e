"""What a tab is set to show, and the runs that follow from it. Nothing here draws."""
