"""The tables that instructors bring: rosters, extensions, columns of marks, gradebooks."""
