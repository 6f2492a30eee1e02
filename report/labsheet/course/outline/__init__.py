"""A document's shape: its prose, headings and code, and the boxes that hold answers."""
