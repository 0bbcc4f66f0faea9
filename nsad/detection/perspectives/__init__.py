"""The ways of looking at a case. Each names its own findings."""
