"""The moves that advance a chain, whatever its prior and likelihood."""
