"""The papers' figures, tables and studies, computed afresh."""
