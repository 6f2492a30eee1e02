"""What a lab on the user's table holds: its predictors, and the methods that apply."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from labstats.formulas import quote

from .names import LONGEST_LABEL, formula_names
from .response import NUMBER, TWO, Kind
from .sizes import TEST_SHARE, Sizes
from .table import quoted
from .wishes import Wishes

MOST_EXACT = 15  # Predictors in an exact search, as in R's bestglm.
POOL = "(other)"

# Why a column was left out, as the command words it.
REASONS = {
    "identifier": "an identifier or free text",
    "date": "a date",
    "constant": "constant, or nearly so",
    "gaps": "too many missing values",
    "giveaway": "gives the answer away",
    "rare": "its levels are too rare",
    "redundant": "follows from other columns",
    "unchosen": "not named with --predictor",
}


@dataclass
class Plan:
    """All that the script, the worksheet and the command's notes are written from."""

    wishes: Wishes
    table_rows: int
    text_response: bool = False  # To turn into text, or for a number from text.
    numbers: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    left_out: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    giveaways: list[str] = field(default_factory=list)  # Kept, because the user named them.
    dates: list[str] = field(default_factory=list)  # To turn into days.
    spelt: list[str] = field(default_factory=list)  # To turn from text into numbers.
    labelled: list[str] = field(default_factory=list)  # To turn from dates into text.
    codes: list[str] = field(default_factory=list)  # Numbers that may stand for categories.
    common_levels: dict[str, list[Any]] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)  # To divide by.
    infinite: bool = False
    decimal_codes: bool = False  # Gaps make pandas store the code 1 as 1.0.
    gaussian: bool = False  # Whether the numbers vary enough for discriminant analysis.
    overlapping: str | None = None  # A number that separates no classes, whatever the seed.
    awkward: bool = False  # Whether a name or a level would spoil a figure as it stands.
    coefficients: int = 0
    most_levels: int = 0
    decimals: int = 3  # To show of a number's response, or else of the predictors.
    class_rows: list[int] = field(default_factory=list)
    rare_rows: int = 0  # Those of the classes that are left out.
    sizes: Sizes = field(init=False)

    most_exact, pool, reasons, test_share = MOST_EXACT, POOL, REASONS, TEST_SHARE
    longest_label = LONGEST_LABEL
    quoted = staticmethod(quoted)

    @property
    def response(self) -> str:
        return self.wishes.response.name

    @property
    def kind(self) -> Kind:
        return self.wishes.response.kind

    @property
    def classes(self) -> list[Any]:
        return self.wishes.response.classes

    @cached_property
    def new_names(self) -> dict[str, str]:
        """Only statsmodels' formulas need them."""
        return formula_names([self.response, *self.predictors]) if self.kind == NUMBER else {}

    def named(self, columns: str | list[str] | dict[str, Any]) -> object:
        """As the script knows them."""
        if isinstance(columns, dict):
            return {self.named(name): value for name, value in columns.items()}
        if isinstance(columns, list):
            return list(map(self.named, columns))
        return self.new_names.get(columns, columns)

    @property
    def formula(self) -> str:
        return f"{quote(self.response)} ~ ."

    @property
    def predictors(self) -> list[str]:
        return self.numbers + self.categories

    @property
    def exact(self) -> bool:
        return len(self.predictors) <= MOST_EXACT

    @property
    def neighbours(self) -> list[int]:
        return self.sizes.neighbours if self.numbers or self.kind != TWO else []

    @property
    def cost_ratio(self) -> float:
        """A round ratio whose cut-off, 1 / (1 + ratio), falls among the probabilities."""
        share = self.class_rows[1] / self.sizes.rows
        steps = {0.01: 50, 0.1: 10, 0.3: 5, 0.6: 2, 0.8: 0.5, 1: 0.2}
        return next(ratio for limit, ratio in steps.items() if share <= limit)

    @property
    def settings(self) -> dict[str, object]:
        """The lab's entry in `_quarto.yml`, but for its title."""
        slow = self.sizes.rows * len(self.predictors) > 10_000_000 or len(self.predictors) > 50
        return {"summary": self._summary(), **({"time-limit": 1800} if slow else {})}

    def _summary(self) -> str:
        if self.kind == NUMBER:
            return "Least squares, diagnostics, intervals, ridge, the lasso, a tree and a forest."
        neighbours = ", nearest neighbours" * bool(self.neighbours)
        if self.kind != TWO:
            return f"Multinomial regression, LDA{neighbours}, a tree and the confusion matrix."
        return (
            f"Logistic regression, {'best subsets' if self.exact else 'stepwise selection'}, "
            f"cross-validation{', discriminant analysis' * self.gaussian}{neighbours}, "
            "ROC curves and a cut-off that weighs the costs."
        )

    def leave_out(self, name: str, reason: str) -> None:
        (self.numbers if name in self.numbers else self.categories).remove(name)
        self.left_out[reason].append(name)
