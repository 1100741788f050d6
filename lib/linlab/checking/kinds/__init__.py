"""The kinds of exercise that a machine can check."""
