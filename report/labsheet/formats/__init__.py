"""What is made of a worksheet. `table` lists the formats."""
