"""`labsheet import`: the labs that a lecturer already has."""
