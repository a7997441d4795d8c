"""The soup census. A compiled sieve deals with nearly every soup, and analysis with the rest."""
