"""One module for each study, with all that is particular to it. catalog.py lists them."""
