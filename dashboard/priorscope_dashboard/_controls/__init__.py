"""Widgets that edit the settings."""
