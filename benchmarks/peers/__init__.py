"""The workloads' rules for each other engine, as its users would write them."""
