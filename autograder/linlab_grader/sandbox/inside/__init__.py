"""What runs in a child beside the student's code. The parent imports it all beforehand."""
