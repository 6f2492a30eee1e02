"""Numbers typed into prose, watched so that they cannot outlive the results they came from."""
