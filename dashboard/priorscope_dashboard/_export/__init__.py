"""What users take away: figures, numbers, reports, scripts and saved runs."""
