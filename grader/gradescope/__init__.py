"""The autograder that Gradescope runs, and the zip that carries it."""
