"""Results as tables, pages and terminal text. Students' text stays text in each."""
