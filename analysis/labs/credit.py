"""Cross-validation with a cost that fits the decision, on credit-card defaults."""

# %% setup
import numpy as np
import pandas as pd

import labstats

labstats.plots.style()

# %% parameters
seed = 1

# %% load
raw = labstats.read_table("data/credit_default.csv")
raw = raw.rename(columns={"default.payment.next.month": "default"})
for column in ["default", "EDUCATION", "MARRIAGE"]:
    print(column, raw[column].value_counts().sort_index().to_dict())

# %% recode
credit = raw.copy()
credit.loc[~credit["EDUCATION"].isin([1, 2, 3]), "EDUCATION"] = 4
credit.loc[credit["MARRIAGE"] == 0, "MARRIAGE"] = 3
for column in ["SEX", "EDUCATION", "MARRIAGE"]:
    credit[column] = credit[column].astype("category")

# %% fit
fit = labstats.logistic("default ~ .", credit)
fit

# %% data-facts
rows, predictors = len(credit), credit.shape[1] - 1
defaults = credit["default"].sum()
default_rate = defaults / rows
odd_education = sorted(set(raw["EDUCATION"].unique()) - {1, 2, 3, 4})
odd_education_rows = raw["EDUCATION"].isin(odd_education).sum()
odd_marriage_rows = (raw["MARRIAGE"] == 0).sum()

strongest = fit.z.drop("(Intercept)").abs().idxmax()
delay_odds_ratio = np.exp(fit.estimate["PAY_0"])
limit_odds_ratio = np.exp(100_000 * fit.estimate["LIMIT_BAL"])
_bills = credit.filter(like="BILL_AMT")
significant_bills = (fit.p[_bills.columns] < 0.05).sum()
least_bill_correlation = _bills.corr().min().min()

# %% squared
squared = labstats.cv_glm("default ~ .", credit, k=10, seed=seed)
squared

# %% symmetric
symmetric = squared.with_cost(labstats.symmetric_cost)
print("by fold:", np.round(symmetric.fold_costs, 3))
print(f"overall: {symmetric.raw:.4f}")

# %% held-out
held_out = squared.out_of_fold()
observed, probability = held_out["observed"], held_out["probability"]
at_half = labstats.confusion(observed, (probability > 0.5).astype(int))
at_half

# %% asymmetric
five_to_one = squared.with_cost(labstats.asymmetric_cost(5))
print(f"5:1 cost {five_to_one.raw:.4f}")
at_sixth = labstats.confusion(observed, (probability > 1 / 6).astype(int))
at_sixth

# %% cost-facts
constant_squared_error = default_rate * (1 - default_rate)
cost_at_half = labstats.asymmetric_cost(5, 0.5)(observed, probability)

# %% blanket
share = credit["default"].mean()
trust_all, flag_all = 5 * share, 1 - share
print(f"flag nobody {trust_all:.4f}, flag everybody {flag_all:.4f}")


# %% own-cost
def ten_to_one(y: np.ndarray, p: np.ndarray) -> float:
    flagged = p > 1 / 11
    missed, false_alarm = (y == 1) & ~flagged, (y == 0) & flagged
    return float(np.mean(10 * missed + false_alarm))


steeper = squared.with_cost(ten_to_one)
print(f"10:1 cost {steeper.raw:.4f}")

# %% own-cost-facts
flagged_at_eleventh = (probability > 1 / 11).mean()
unflagged_default_rate = observed[probability <= 1 / 11].mean()

# %% curve
cutoffs = np.arange(5, 61) / 100
costs = [labstats.asymmetric_cost(5, c)(observed, probability) for c in cutoffs]
figure = labstats.plots.cost_curve(cutoffs, costs, mark=[1 / 6, 0.5])
figure.set_figheight(2.4)

# %% calibration
band = pd.cut(probability, [0, 1 / 6, 0.25, 0.5, 1], precision=2).rename("band")
calibration = held_out.groupby(band, observed=True).agg(
    clients=("observed", "size"),
    predicted=("probability", "mean"),
    defaulted=("observed", "mean"),
)
calibration.round(3)

# %% curve-facts
cheapest_cutoff, lowest_cost = cutoffs[np.argmin(costs)], min(costs)
doubtful_band = calibration.iloc[1]

# %% tuning
is_test = labstats.folds(len(credit), k=4, seed=seed) == 1
train, test = credit[~is_test], credit[is_test]

inner = labstats.cv_glm("default ~ .", train, k=10, seed=seed)
y, p = inner.observed, inner.probabilities
inner_costs = [labstats.asymmetric_cost(5, c)(y, p) for c in cutoffs]
tuned = cutoffs[np.argmin(inner_costs)]

test_probability = labstats.logistic("default ~ .", train).predict(test)
tuned_cost = labstats.asymmetric_cost(5, tuned)(test["default"], test_probability)
theory_cost = labstats.asymmetric_cost(5)(test["default"], test_probability)
print(f"test cost at {tuned:.2f}: {tuned_cost:.4f}; at 1/6: {theory_cost:.4f}")

# %% auc
auc = squared.with_cost(labstats.auc)
print(f"AUC {auc.raw:.4f}")
parts = [part for _, part in held_out.groupby("fold")]
curves = [labstats.roc(part["observed"], part["probability"]) for part in parts]
figure = labstats.plots.roc_curves(curves)
figure.set_figheight(3)

# %% better
status = credit["PAY_0"].clip(-1, 3).astype("category")
rival = labstats.cv_glm("default ~ .", credit.assign(PAY_0=status), k=10, seed=seed)
rival_cost = rival.with_cost(labstats.asymmetric_cost(5))
rival_auc = rival.with_cost(labstats.auc)
print(f"5:1 cost {rival_cost.raw:.4f}, AUC {rival_auc.raw:.4f}")

rate_by_status = credit.groupby(status, observed=True)["default"].mean()
print("default rate:", rate_by_status.round(2).to_dict())

# %% better-facts
folds_improved = np.less(rival_cost.fold_costs, five_to_one.fold_costs).sum()
old_risk_at_zero = probability[status == 0].mean()

# %% estimates
results = [squared, symmetric, five_to_one, auc]
estimates = pd.DataFrame(
    [[cv.raw, cv.training, cv.all_rows, cv.adjusted] for cv in results],
    index=[cv.cost for cv in results],
    columns=["raw", "training", "all_rows", "adjusted"],
)
estimates.round(5)

# %% estimate-facts
largest_adjustment = (estimates["adjusted"] - estimates["raw"]).abs().max()
adjustments_are_slight = all(
    abs(cv.adjusted - cv.raw) < np.ptp(cv.fold_costs) / 10 for cv in results
)
