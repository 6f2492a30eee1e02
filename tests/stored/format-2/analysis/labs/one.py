# %% setup
import matplotlib.pyplot as plt
import pandas as pd

# %% parameters
seed = 1

# %% load
table = pd.read_csv("data/numbers.csv")
rows = len(table)
kinds = {1: float("inf"), 2: pd.Timestamp("2020-02-03").date()}
long = [i / 7 for i in range(300)]
table

# %% plot
plt.figure(figsize=(3, 2))
plt.plot(table["x"], table["y"])

# %% mean
secret_average = float(table["y"].mean())
print(f"the hidden printout reads {secret_average:.4f}")

# %% mean-plot
plt.figure(figsize=(2, 2))
plt.bar(table["x"], table["y"] - secret_average)

# %% top
largest = int(table["y"].max()) + 100 * seed
