# The course. Everything outside `labsheet:` is Quarto's own settings.
project:
  type: website
  output-dir: _site
  # Quarto gets its pages from labsheet, so it must not take files from this folder as pages.
  render: ["!**"]
  post-render: labsheet after-quarto

labsheet:
  title: Sample course
  paper: letter
  time-zone: Europe/London
  labs:
    one: {title: Lab one, solutions: 2099-01-01, open: [top]}
