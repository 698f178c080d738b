"""Handles into users' own trees."""
