"""`labsheet publish`: the site on `gh-pages`, and nothing hidden beneath it."""
