"""`make bench`: labsheet timed beside R and beside Quarto with knitr. See docs/speed.md."""
