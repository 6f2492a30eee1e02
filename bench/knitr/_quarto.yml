# The peer: the three labs' analyses as a plain Quarto site, without prose, solutions or downloads.
project:
  type: website
website:
  title: Statistical Learning
  sidebar:
    contents: auto
execute:
  warning: false
