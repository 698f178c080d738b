"""RISE: a typed functional array language, its rewrite rules, and its way to C."""
