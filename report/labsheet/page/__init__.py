"""From the HTML that Quarto made to the finished page, PDF and notebook."""
