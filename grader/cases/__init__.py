"""From a rubric to the exact calls that every student gets."""
