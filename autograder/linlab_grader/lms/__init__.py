"""Moodle and Canvas: rosters in, files to upload out, and lateness."""
