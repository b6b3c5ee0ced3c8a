"""The students' kit: making it, and what it does on their machines."""
