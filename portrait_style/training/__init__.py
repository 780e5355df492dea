"""One resumable loop and one exporter, and the task that trains each model."""
