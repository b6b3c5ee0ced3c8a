"""From outcomes to verdicts. Nothing here knows how many marks anything is worth."""
