"""Simulated processes, planted anomalies and measures of accuracy."""
