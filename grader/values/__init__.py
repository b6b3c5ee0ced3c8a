"""Values as plain data: how they cross the sandbox's wall, and how they are shown."""
