"""The jobs that Python users and the commands start, and the files that they write."""
