"""What only an instructor needs: release, intake, sandbox, gradebook and reports."""
