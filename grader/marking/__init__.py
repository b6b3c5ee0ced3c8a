"""From verdicts, weights and people's decisions to marks, by exact arithmetic."""
