"""What the findings add up to: where they concentrate, and how they change over time."""
