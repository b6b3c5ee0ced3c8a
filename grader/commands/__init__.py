"""What each command does and prints. `grader.cli` imports one only when it is called."""
