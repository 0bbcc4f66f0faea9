"""What people decide, as plain data."""
