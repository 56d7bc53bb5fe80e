"""The Python half of each script in steps/: named folders in, one folder out."""
