"""The marking page: a local web application over the class's record."""
