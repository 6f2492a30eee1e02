"""Choosing and comparing classifiers, on weekly returns of the S&P 500."""

# %% setup
from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import labstats

labstats.plots.style()

# %% parameters
seed = 5

# %% load
weekly = labstats.read_table("data/weekly.csv")
weekly.head()

# %% category
direction = weekly["Direction"].astype("category")
print("levels:", direction.cat.categories.tolist())
print("codes: ", direction.cat.codes.head().tolist())

# %% prepare
data = weekly.drop(columns="Today")
data["Direction"] = (weekly["Direction"] == "Up").astype(int)

# %% counts
class_counts = weekly["Direction"].value_counts().sort_index()
class_counts

# %% pairs
figure = labstats.plots.pairs(weekly.drop(columns="Today"), by="Direction")

# %% data-facts
weeks = len(weekly)
first_year, last_year = weekly["Year"].min(), weekly["Year"].max()
levels = direction.cat.categories
predictor_names = data.columns.drop("Direction")
today_decides = ((weekly["Today"] > 0) == data["Direction"]).all()
lag1_is_last_today = weekly["Lag1"][1:].equals(weekly["Today"].shift()[1:])
baseline = class_counts["Down"] / weeks

_predictors = data[predictor_names]
_correlations = _predictors.corr().to_numpy()[
    np.triu_indices(_predictors.shape[1], 1)
]
year_volume = data["Year"].corr(data["Volume"])
next_correlation = np.sort(np.abs(_correlations))[-2]
_means = _predictors.groupby(data["Direction"]).mean()
widest_gap = ((_means.loc[1] - _means.loc[0]).abs() / _predictors.std()).max()

# %% full
full = labstats.logistic("Direction ~ .", data)
full

# %% statsmodels
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

X = data.drop(columns="Direction").assign(Intercept=1)
glm = GLM(data["Direction"], X, family=Binomial()).fit(atol=1e-9, rtol=1e-8)
print(f"Lag2: estimate {glm.params['Lag2']:.6f}, p-value {glm.pvalues['Lag2']:.4f}")

# %% classify
probability = full.predict()
predicted = (probability > 0.5).astype(int)
data[["Direction"]].assign(probability=probability, predicted=predicted).head()

# %% full-facts
from scipy.special import chdtrc

significant = [name for name in predictor_names if full.p[name] < 0.05]
false_alarm_chance = 1 - 0.95 ** len(predictor_names)
deviance_drop = full.null_deviance - full.deviance
overall_p = chdtrc(len(predictor_names), deviance_drop)
probability_range = probability.quantile([0.05, 0.95]).tolist()
statsmodels_agrees = np.allclose(
    glm.pvalues[predictor_names], full.p[predictor_names]
)

# %% training
full_training = labstats.confusion(data["Direction"], predicted)
full_training

# %% subsets
subsets = labstats.best_subset("Direction ~ .", data, criterion="aic")
subsets

# %% subset-facts
best_by_aic = subsets.best_size
best_by_bic = np.argmin(subsets.bic)
bic_penalty = np.log(weeks)
gains = 2 * np.diff(subsets.loglik)
close_by_aic = np.flatnonzero(np.array(subsets.aic) < min(subsets.aic) + 2)
noise_passes_aic = chdtrc(1, 2)

# %% made-up
random = labstats.RRandom(1)
made_up = pd.DataFrame({name: random.normal(200) for name in ["x1", "x2", "x3"]})
chance = 1 / (1 + np.exp(-(2 * made_up["x1"] - made_up["x2"])))
made_up["y"] = (random.uniform(200) < chance).astype(int)

made_up_subsets = labstats.best_subset("y ~ .", made_up, criterion="bic")
made_up_subsets

# %% folds
fold = labstats.folds(len(data), k=10, seed=seed)
fold_sizes = np.bincount(fold)[1:]
print("first weeks:", fold[:20])
print("fold sizes: ", fold_sizes)


# %% routine
def cv_error(fold_error: Callable[[pd.DataFrame, pd.DataFrame], float]) -> float:
    total = 0.0
    for j in np.unique(fold):
        train, test = data[fold != j], data[fold == j]
        total += len(test) / len(data) * fold_error(train, test)
    return total


def majority_error(train: pd.DataFrame, test: pd.DataFrame) -> float:
    commoner = train["Direction"].mode()[0]
    return float((test["Direction"] != commoner).mean())


majority_cv = cv_error(majority_error)
print(f"{majority_cv:.7f}")

# %% estimator
from sklearn.linear_model import LogisticRegression

unpenalised = LogisticRegression(solver="newton-cholesky", tol=1e-10)
if hasattr(unpenalised, "alpha"):  # scikit-learn 1.10 and later
    unpenalised.set_params(alpha=0)
else:
    unpenalised.set_params(C=np.inf)
full_cv = labstats.cross_validate(unpenalised, data, fold, "Direction ~ .")
full_cv


# %% logistic-error
def logistic_error(
    train: pd.DataFrame, test: pd.DataFrame, predictors: list[str]
) -> float:
    ### BEGIN SOLUTION
    terms = " + ".join(predictors) if predictors else "1"
    fit = labstats.logistic(f"Direction ~ {terms}", train)
    return labstats.confusion(test["Direction"], fit.classify(test)).error
    ### END SOLUTION


# %% logistic-cv
everything = ["Year", "Lag1", "Lag2", "Lag3", "Lag4", "Lag5", "Volume"]
models = {"none": [], "all": everything, "Lag1": ["Lag1"]}
logistic_cv = {
    name: cv_error(partial(logistic_error, predictors=chosen))
    for name, chosen in models.items()
}
for name, error in logistic_cv.items():
    print(f"{name:5} {error:.7f}")

# %% leave-one-out
full_loo = labstats.cv_glm("Direction ~ .", data, k=len(data))
null_loo = labstats.cv_glm("Direction ~ 1", data, k=len(data))
print(f"all predictors {full_loo.raw:.5f}, no predictors {null_loo.raw:.5f}")

# %% search-cv
search_cv = labstats.cv_subsets("Direction ~ .", data, fold)
search_cv

# %% criteria
figure = labstats.plots.criteria(
    {"AIC": subsets.aic, "BIC": subsets.bic, "CV error": search_cv.error}
)

# %% lag2
lag2 = labstats.logistic("Direction ~ Lag2", data)
lag2_cv = labstats.cross_validate(unpenalised, data, fold, "Direction ~ Lag2")
print(f"CV error of this model: {lag2_cv.error:.7f}")
lag2.table.round(5)

# %% cv-facts
full_cv_confusion = labstats.confusion(
    data["Direction"], pd.Series(full_cv.predictions)
)
lag2_cv_confusion = labstats.confusion(
    data["Direction"], pd.Series(lag2_cv.predictions)
)
search_wrong = np.rint(weeks * np.array(search_cv.error))
_single = [chosen[1][0] for chosen in search_cv.fold_predictors]
lag2_wins = _single.count("Lag2")
search_spread = np.ptp(search_wrong)
other_winners = sorted(set(_single) - {"Lag2"})
standard_error = np.sqrt(baseline * (1 - baseline) / weeks)
lag2_odds_ratio = np.exp(lag2.estimate["Lag2"])
lag2_boundary = -lag2.estimate["(Intercept)"] / lag2.estimate["Lag2"]
lag2_bonferroni = len(predictor_names) * lag2.p["Lag2"]

# %% lda
lda = labstats.lda("Direction ~ Lag2", data)
lda

# %% lda-facts
down_mean, up_mean = lda.means["Lag2"]
discriminant = lda.scaling["LD1"]["Lag2"]
pooled_sd = 1 / discriminant
lda_slope = (up_mean - down_mean) / pooled_sd**2
_prior_log_odds = np.log(lda.prior[1] / lda.prior[0])
lda_boundary = (down_mean + up_mean) / 2 - _prior_log_odds / lda_slope

# %% densities
x = np.linspace(-8, 8, 321)
figure, ax = plt.subplots(figsize=(6.3, 2.1))
for code, label in enumerate(["Down", "Up"]):
    z = (x - lda.means["Lag2"][code]) / pooled_sd
    density = np.exp(-(z**2) / 2) / (pooled_sd * np.sqrt(2 * np.pi))
    ax.plot(x, lda.prior[code] * density, label=label)
ax.axvline(lda_boundary, color="grey", linestyle=":", label="Boundary")
ax.set(xlabel="Lag2 (%)", ylabel="Prior × density", ylim=(0, None))
legend = ax.legend()

# %% lda-training
lda_training = labstats.confusion(data["Direction"], lda.classify())
lda_training


# %% lda-cv
def lda_error(train: pd.DataFrame, test: pd.DataFrame) -> float:
    fit = labstats.lda("Direction ~ Lag2", train)
    return labstats.confusion(test["Direction"], fit.classify(test)).error


lda_cv = cv_error(lda_error)
print(f"{lda_cv:.7f}")

# %% qda
qda = labstats.qda("Direction ~ Lag2", data)
class_sd = data.groupby("Direction")["Lag2"].std()
pd.DataFrame({"prior": qda.prior, "mean": qda.means["Lag2"], "sd": class_sd})

# %% qda-training
qda_training = labstats.confusion(data["Direction"], qda.classify())
qda_training

# %% posteriors
grid = pd.DataFrame({"Lag2": np.linspace(-15, 12, 271)})
figure, ax = plt.subplots(figsize=(6.3, 2.1))
ax.plot(grid["Lag2"], lda.predict(grid)[1], label="LDA")
ax.plot(grid["Lag2"], qda.predict(grid)[1], label="QDA")
ax.axhline(0.5, color="grey", linestyle=":", label="Cut-off")
ax.set(xlabel="Lag2 (%)", ylabel="Probability of Up")
legend = ax.legend(loc="upper center", ncols=3)

# %% posterior-facts
qda_lowest = qda.predict(grid)[1].min()


# %% qda-cv
def qda_error(train: pd.DataFrame, test: pd.DataFrame) -> float:
    fit = labstats.qda("Direction ~ Lag2", train)
    return labstats.confusion(test["Direction"], fit.classify(test)).error


qda_cv = cv_error(qda_error)
print(f"{qda_cv:.7f}")

# %% cv-confusion
Fit = labstats.LogisticFit | labstats.LdaFit | labstats.QdaFit


def cv_confusion(method: Callable[..., Fit], formula: str) -> labstats.Confusion:
    held_out = np.empty(len(data), dtype=int)
    for j in np.unique(fold):
        fit = method(formula, data[fold != j])
        held_out[fold == j] = fit.classify(data[fold == j])
    return labstats.confusion(data["Direction"], held_out)


matrices = {
    "Logistic": cv_confusion(labstats.logistic, "Direction ~ Lag2"),
    "LDA": cv_confusion(labstats.lda, "Direction ~ Lag2"),
    "QDA": cv_confusion(labstats.qda, "Direction ~ Lag2"),
}
pd.concat({name: matrix.table for name, matrix in matrices.items()}, axis=1)

# %% comparison-facts
cv_wrong = {name: matrix.wrong for name, matrix in matrices.items()}
method_spread = max(cv_wrong.values()) - min(cv_wrong.values())
right_downs, wrong_downs = matrices["Logistic"].table[0]
down_calls = right_downs + wrong_downs
down_calls_like_a_coin = abs(right_downs - wrong_downs) < 2 * np.sqrt(down_calls)

# %% forward
forecasts = []
chosen: list[str] = []
for year in range(2001, 2011):
    past, coming = data[data["Year"] < year], data[data["Year"] == year]
    search = labstats.best_subset("Direction ~ .", past)
    chosen += search.predictors[1]
    model = labstats.logistic(search.formula(size=1), past)
    forecasts.append(model.classify(coming))
print("Chosen:", *chosen)

outcomes = data.loc[data["Year"] >= 2001, "Direction"]
forward = labstats.confusion(outcomes, pd.concat(forecasts))
forward

# %% forward-facts
forward_downs = forward.counts[0].sum()
forward_lag2 = chosen.count("Lag2")
