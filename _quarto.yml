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
      gives: [data/README.md]
    smarket:
      title: Classifiers on a held-out year
      summary: >-
        Train on four years of daily returns and test on the fifth, with logistic regression,
        LDA, QDA and nearest neighbours.
      solutions: open
      gives: [data/README.md]
      class-set:
        sample: {data/smarket.csv: 0.9}
    credit:
      title: Cross-validation with a cost that fits the decision
      summary: >-
        Predict credit-card defaults, and judge the model by squared error, misclassification,
        an unequal cost and AUC.
      solutions: open
      gives: [data/README.md]
