"""Plans that split patients, and the held-out predictions that they give."""
