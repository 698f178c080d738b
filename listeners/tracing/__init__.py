"""The parts of `Trace`: its entries, and how they are chosen, shown, written and read."""
