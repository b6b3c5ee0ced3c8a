"""Running students' code and reporting what it did. It never sees an expected value or a mark."""
