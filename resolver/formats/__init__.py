"""A module a file format: readers and writers of plain values."""
