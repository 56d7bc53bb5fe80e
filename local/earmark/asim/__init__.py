"""Lopez Saenz's thesis: the ASIM models, their penalties and analyses, and its claims."""
