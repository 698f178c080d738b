"""The parts of `Trace`: building, filtering, printing, writing and reading its entries."""
