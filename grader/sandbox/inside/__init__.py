"""The code that runs in the same process as a student's, and so is trusted with nothing."""
