"""Declare rules: templates, checking, mining and .decl files."""
