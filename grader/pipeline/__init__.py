"""The stages joined up, for the commands to call."""
