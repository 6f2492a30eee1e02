# The course. Everything outside `labsheet:` is Quarto's own settings.
project:
  type: website
  output-dir: _site
  # Quarto gets its pages from labsheet, so it must not take files from this folder as pages.
  render: ["!**"]
  post-render: labsheet after-quarto

labsheet:
  title: Statistical Learning
  code: Labs on classification
  colour: "#1f4e79"
  paper: a4
  labs:
    weekly:
      title: Choosing and comparing classifiers
      summary: >-
        Logistic regression, best subsets, cross-validation, LDA and QDA on weekly stock returns.
      solutions: open
