"""Which submissions share code: statements -> fingerprints -> ranked pairs -> passages."""
