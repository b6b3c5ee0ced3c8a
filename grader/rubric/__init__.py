"""What an author writes: the assignment, its parts and criteria, and the course around them."""
