"""All that labsheet knows of Quarto: its settings, its process and its markup."""
