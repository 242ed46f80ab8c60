"""Results as a Word manuscript, with its figures and tables as files of their own."""
