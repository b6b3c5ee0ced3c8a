"""From what was handed in to each student's files under their mandated names."""
