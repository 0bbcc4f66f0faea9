"""Names what the network doubts in the order of steps, as breaks of rules that most cases keep."""
