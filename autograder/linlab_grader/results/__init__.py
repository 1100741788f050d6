"""What a run leaves in results/ASSIGNMENT: grades.csv, feedback pages and the class report."""
