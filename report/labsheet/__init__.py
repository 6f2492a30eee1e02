"""Course handouts that cannot disagree with the analysis behind them."""
