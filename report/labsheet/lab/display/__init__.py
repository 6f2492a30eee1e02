"""What a lab displays, turned into outputs."""
