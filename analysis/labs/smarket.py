"""Classifiers on a held-out year: daily returns of the S&P 500, 2001 to 2005."""

# NumPy types matrix products as Any, and casts would clutter the worksheet.
# mypy: warn-return-any=False

# %% setup
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

import labstats

labstats.plots.style()

# %% load
smarket = labstats.read_table("data/smarket.csv")
overview = labstats.summarise(smarket)
overview

# %% correlation
correlation = smarket.corr(numeric_only=True)
correlation.round(3)

# %% strong
strong = labstats.correlated_pairs(smarket, above=0.5)
for first, second, r in strong.itertuples(index=False):
    print(f"{first} and {second}: {r:.3f}")

# %% volume
first_rows = smarket.drop_duplicates("Year")
figure, ax = plt.subplots(figsize=(6.3, 1.6))
ax.plot(smarket["Volume"], linewidth=0.6)
ax.set(xticks=first_rows.index, xticklabels=first_rows["Year"])
ax.set(xlabel="Start of year", ylabel="Shares (billions)")
plt.show()

# %% pairs
labstats.plots.pairs(smarket, by="Direction").set_figheight(4.8)

# %% data-facts
days = len(smarket)
class_counts = overview.counts["Direction"]
share_up = class_counts["Up"] / days
yearly_volume = smarket.groupby("Year")["Volume"].mean()
yearly_spread = smarket.groupby("Year")["Today"].std()
strongest_with_today = correlation["Today"].drop("Today").abs().max()

# %% full
six_predictors = "Direction ~ Lag1 + Lag2 + Lag3 + Lag4 + Lag5 + Volume"
full = labstats.logistic(six_predictors, smarket)
full

# %% smallest
p_values = full.p.drop("(Intercept)")
leader = p_values.idxmin()
print(f"{leader}: estimate {full.estimate[leader]:.6f}, p = {p_values[leader]:.7f}")

# %% odds
odds_ratio = np.exp(full.estimate["Lag1"])
margin = 1.96 * full.std_error["Lag1"]
odds_low, odds_high = np.exp(full.estimate["Lag1"] + np.array([-margin, margin]))
print(f"Odds ratio {odds_ratio:.3f}, from {odds_low:.3f} to {odds_high:.3f}")

# %% training
fitted = full.predict()
print(f"P({full.event}):", fitted.head(10).to_numpy().round(3))
full_matrix = labstats.confusion(smarket["Direction"], full.classify())
full_matrix

# %% full-facts
significant = list(p_values.index[p_values < 0.05])
fitted_range = fitted.min(), fitted.max()
first_ten = fitted.head(10).to_numpy()
full_auc = labstats.roc(smarket["Direction"], fitted).auc

# %% split
train = smarket[smarket["Year"] < 2005]
test = smarket[smarket["Year"] == 2005]
observed = test["Direction"]
baseline = (observed == "Up").mean()
print(f"{len(train)} days to train, {len(test)} to test; baseline {baseline:.4f}")

# %% six
six = labstats.logistic(six_predictors, train)
six_matrix = labstats.confusion(observed, six.classify(test))
six_matrix

# %% two
two_lags = "Direction ~ Lag1 + Lag2"
two = labstats.logistic(two_lags, train)
two_matrix = labstats.confusion(observed, two.classify(test))
two_matrix

# %% predictive
precision, npv = two_matrix.precision, two_matrix.negative_predictive_value
print(f"Precision {precision:.4f}, negative predictive value {npv:.4f}")

# %% rates
(true_down, false_up), (false_down, true_up) = two_matrix.counts
sensitivity = true_up / (true_up + false_down)
specificity = true_down / (true_down + false_up)
print(f"Sensitivity {sensitivity:.4f}, specificity {specificity:.4f}")

# %% roc
six_roc = labstats.roc(observed, six.predict(test))
two_roc = labstats.roc(observed, two.predict(test))
figure = labstats.plots.roc_curves({"Six predictors": six_roc, "Two lags": two_roc})
figure.set_size_inches(5.6, 3.05)

# %% new-days
new_days = pd.DataFrame({"Lag1": [1.2, 1.5], "Lag2": [1.1, -0.8]})
new_days["P(Up)"] = two.predict(new_days)
new_days

# %% test-size
test_days = len(test)
test_ups = int((observed == "Up").sum())

# %% test-facts
accuracy_error = np.sqrt(0.25 / test_days)
six_says_down = six_matrix.table["Down"].sum()
_extra_volume = test["Volume"].mean() - train["Volume"].mean()
volume_push = six.estimate["Volume"] * _extra_volume
down_right, down_wrong = two_matrix.table["Down"]
new_day_doubt = (new_days["P(Up)"] - 0.5).abs().max()
six_probabilities = six.predict(test).to_numpy()
two_probabilities = two.predict(test).to_numpy()
# The standard deviation of the AUC when the scores are unrelated to the classes.
auc_error = np.sqrt((test_days + 1) / (12 * test_ups * (test_days - test_ups)))

# %% likelihood
X = np.column_stack([np.ones(len(smarket)), smarket["Lag1"], smarket["Lag2"]])
y = (smarket["Direction"] == "Up").to_numpy(dtype=float)


def minus_loglik(beta: np.ndarray) -> float:
    eta = X @ beta
    return float(np.sum(np.logaddexp(0, eta) - y * eta))


def gradient(beta: np.ndarray) -> np.ndarray:
    return X.T @ (expit(X @ beta) - y)


def hessian(beta: np.ndarray) -> np.ndarray:
    pi = expit(X @ beta)
    return (X.T * pi * (1 - pi)) @ X


# %% minimise
start = np.ones(3)
simplex = minimize(minus_loglik, start, method="Nelder-Mead")
newton = minimize(
    minus_loglik, start, method="trust-exact", jac=gradient, hess=hessian
)
print(f"Steps: simplex {simplex.nit}, Newton {newton.nit}")

library = labstats.logistic(two_lags, smarket)
found = {"Simplex": simplex.x, "Newton": newton.x, "labstats": library.estimate}
estimates = pd.DataFrame(found)
estimates.round(6)

# %% minimise-facts
iterations = {"simplex": simplex.nit, "newton": newton.nit}
minimum = newton.fun
gaps = estimates.sub(library.estimate, axis="index").abs().max()

# %% curvature
by_hand = np.sqrt(np.diag(np.linalg.inv(hessian(newton.x))))
errors = pd.DataFrame({"By hand": by_hand, "labstats": library.std_error})
errors.round(6)

# %% lda
lda = labstats.lda(two_lags, train)
lda

# %% scores
train_scores = lda.scores()["LD1"]
labstats.plots.scores(train_scores, by=train["Direction"]).set_figheight(2.4)

# %% posteriors
posterior = lda.predict(test)
forecasts = posterior.join(lda.scores(test)).assign(Forecast=lda.classify(test))
forecasts.head(3).round(4)

# %% lda-matrix
lda_matrix = labstats.confusion(observed, forecasts["Forecast"])
lda_matrix

# %% thresholds
for threshold in (0.5, 0.9):
    reached = (posterior["Down"] >= threshold).sum()
    print(f"P(Down) >= {threshold}: {reached} days; below: {len(test) - reached}")

# %% lda-facts
score_means = train_scores.groupby(train["Direction"]).mean()
score_gap = abs(score_means["Up"] - score_means["Down"])
disagreements = (forecasts["Forecast"] != two.classify(test)).sum()
down_at_least_half = (posterior["Down"] >= 0.5).sum()
down_at_least_nine_tenths = (posterior["Down"] >= 0.9).sum()

# %% confident
surest = posterior["Down"].max()
m_down, m_up = train_scores.groupby(train["Direction"]).mean()
prior_log_odds = np.log(lda.prior["Down"] / lda.prior["Up"])
needed = (m_down + m_up) / 2 + (np.log(9) - prior_log_odds) / (m_down - m_up)
print(f"Largest P(Down) {surest:.4f}; score needed for 0.9: {needed:.1f}")

# %% confident-facts
extreme_score = train_scores.abs().max()

# %% bins
bins = labstats.histogram(smarket["Lag1"], breaks=50)
print(f"{len(bins.counts)} bins from {bins.breaks[0]:g} to {bins.breaks[-1]:g}")
bins.table.query("-0.4 < mid < 0.4").round(3)

# %% shapes
direction = smarket["Direction"]
figure, axes = plt.subplots(2, 2, figsize=(6.3, 3.1), sharex=True, sharey=True)
for (left, right), lag in zip(axes, ["Lag1", "Lag2"], strict=True):
    labstats.plots.histograms(smarket[lag], by=direction, density=True, ax=left)
    labstats.plots.densities(smarket[lag], by=direction, ax=right)
for panel in axes.flat:
    panel.get_legend().set_bbox_to_anchor((0.7, 1))

# %% bandwidths
bandwidths = smarket.groupby("Direction")["Lag1"].agg(labstats.bandwidth)
print(f"Down {bandwidths['Down']:.4f}, Up {bandwidths['Up']:.4f}")

# %% scatter
figure = labstats.plots.scatter(smarket["Lag2"], smarket["Lag1"], by=direction)
figure.set_size_inches(4.8, 2.9)

# %% joint
figure = labstats.plots.joint_histogram(smarket["Lag1"], smarket["Lag2"])

# %% picture-facts
from statistics import NormalDist

bin_width = round(bins.breaks[1] - bins.breaks[0], 6)
tallest_bin = bins.table.loc[bins.table["count"].idxmax()]
_standardised = (smarket["Lag1"] - smarket["Lag1"].mean()) / smarket["Lag1"].std()
far_out = (_standardised.abs() > 3).sum()
_classes = smarket.groupby("Direction")[["Lag1", "Lag2"]]
spread_ratio = (_classes.std().max() / _classes.std().min()).max()
centre_gap = (_classes.mean().diff().abs() / _classes.std()).max(axis=None)
far_out_if_normal = 2 * NormalDist().cdf(-3) * days

# %% independence
large = smarket[["Lag1", "Lag2"]].abs() > 1.5
both_large = (large["Lag1"] & large["Lag2"]).sum()
expected = len(smarket) * large["Lag1"].mean() * large["Lag2"].mean()
print(f"Both large on {both_large} days; independence would give {expected:.1f}")

# %% qda
qda = labstats.qda(two_lags, train)
qda.means.round(4)

# %% qda-matrix
qda_matrix = labstats.confusion(observed, qda.classify(test))
qda_matrix

# %% qda-facts
qda_posterior = qda.predict(test)
qda_range = qda_posterior["Up"].min(), qda_posterior["Up"].max()
qda_gain = qda_matrix.correct - test_ups
qda_says_down = qda_matrix.table["Down"].sum()

# %% luck
from scipy.stats import binomtest

wins, losses = qda_matrix.table["Down"]
luck = binomtest(wins, wins + losses, p=0.5).pvalue if wins + losses else 1.0
print(f"QDA wins on {wins} days and loses on {losses}: p = {luck:.3f}")

# %% years
by_year = pd.DataFrame(columns=["QDA", "Always Up", "Past majority"], dtype=float)
for year in range(2002, 2006):
    past, ahead = smarket[smarket["Year"] < year], smarket[smarket["Year"] == year]
    forecast = labstats.qda(two_lags, past).classify(ahead)
    actual = ahead["Direction"]
    guesses = forecast, "Up", past["Direction"].mode()[0]
    by_year.loc[year] = [(actual == guess).mean() for guess in guesses]
by_year.round(3)

# %% years-facts
years_ahead = list(by_year.index[by_year["QDA"] > by_year["Always Up"]])
years_below_half = list(by_year.index[by_year["QDA"] < 0.5])
yearly_mean = by_year.mean()

# %% parameters
seed = 1

# %% one-neighbour
stream = labstats.RRandom(seed)
one = labstats.knn(two_lags, train, test, k=1, random=stream)
one_matrix = labstats.confusion(observed, one.predicted)
one_matrix

# %% three-neighbours
three = labstats.knn(two_lags, train, test, k=3, random=stream)
three_matrix = labstats.confusion(observed, three.predicted)
print(f"Tied distances: {three.tied_distances}; tied votes: {three.tied_votes}")
three_matrix

# %% choose-k
early, late = train[train["Year"] < 2004], train[train["Year"] == 2004]
validation = {}
for k in (1, 3, 5, 11, 25, 51, 75):
    votes = labstats.knn(two_lags, early, late, k=k, random=seed)
    validation[k] = (votes.predicted == late["Direction"]).mean()

best_k = pd.Series(validation).idxmax()
tuned = labstats.knn(two_lags, train, test, k=best_k, random=seed)
tuned_accuracy = (tuned.predicted == observed).mean()
print(f"k = {best_k} has accuracy {tuned_accuracy:.4f} in 2005")
pd.DataFrame(validation, index=["Accuracy in 2004"]).map("{:.3f}".format)

# %% regions
ticks = np.linspace(-3, 3, 81)
lag1, lag2 = np.meshgrid(ticks, ticks)
grid = pd.DataFrame({"Lag1": lag1.ravel(), "Lag2": lag2.ravel()})
rules = {
    "LDA": lda.classify(grid),
    "QDA": qda.classify(grid),
    "Three neighbours": labstats.knn(two_lags, train, grid, k=3).predicted,
}
figure, axes = plt.subplots(1, 3, figsize=(6.3, 2.2), sharey=True)
for panel, (name, says) in zip(axes, rules.items(), strict=True):
    down = (says == "Down").to_numpy(dtype=float).reshape(lag1.shape)
    panel.contourf(lag2, lag1, down, levels=[0.5, 1.5], colors=["#7fb2d6"])
    panel.set(title=name, xlabel="Lag2")
axes[0].set_ylabel("Lag1")
plt.show()

# %% league
_correct = pd.Series(
    {
        "Always Up": test_ups,
        "Logistic regression, six predictors": six_matrix.correct,
        "Logistic regression, two lags": two_matrix.correct,
        "LDA": lda_matrix.correct,
        "QDA": qda_matrix.correct,
        "One nearest neighbour": one_matrix.correct,
        "Three nearest neighbours": three_matrix.correct,
    }
)
league = pd.DataFrame(
    {
        "Days right": _correct,
        "Accuracy": (_correct / test_days).round(3),
        "Days gained on always Up": _correct - test_ups,
    }
)
league

# %% league-facts
shaded = [(says == "Down").mean() for says in rules.values()]
_gains = league["Days gained on always Up"].drop("Always Up")
above_baseline = (_gains > 0).sum()
best_gain = _gains.max()
