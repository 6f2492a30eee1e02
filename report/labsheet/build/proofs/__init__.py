"""Further runs of a lab, which prove what one run only suggests."""
