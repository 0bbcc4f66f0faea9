"""From a file or a data frame to an event log: a module for each format, and what they share."""
