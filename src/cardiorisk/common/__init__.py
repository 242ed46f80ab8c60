"""What every layer needs: errors, wording, files, workers and small numerics."""
