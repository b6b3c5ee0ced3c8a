"""Students' files as text and syntax: read, repaired and inspected, but never run."""
