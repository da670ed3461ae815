"""What a study does: one module for each step of the job."""
