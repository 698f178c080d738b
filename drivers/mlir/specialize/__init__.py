"""Shape specialization: refining a function's types for known argument sizes."""
