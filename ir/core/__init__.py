"""What every IR shares: handles, failures, version history and events. It knows no IR."""
