"""Deciding whether equations are confluent, from their critical pairs."""
