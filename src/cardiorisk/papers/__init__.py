"""The five papers' recipes, and re-running them."""
