"""From a log to flagged and explained cases."""
