"""The stored formats, and the migrations that keep older versions opening."""
