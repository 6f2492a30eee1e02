"""scikit-learn's estimators: one as it prints, a pipeline or a search as boxes."""

from collections.abc import Iterator
from typing import Any

from ..results import Box, Diagram, Text
from ..steady import without_addresses


def diagram_of(estimator: Any) -> Diagram | Text:
    import sklearn

    box = _box("", estimator)
    drawn = box.inside and sklearn.get_config()["display"] == "diagram"
    return Diagram(repr(estimator), box) if drawn else Text(repr(estimator))


def _box(role: str, estimator: Any) -> Box:
    if inside := tuple(_box(*member) for member in _members(estimator)):
        return Box(role, type(estimator).__name__, not hasattr(estimator, "steps"), inside)
    return Box(role, _one_line(estimator))


def _members(estimator: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(estimator, "best_estimator_"):
        yield "best_estimator_", estimator.best_estimator_
        return
    settings = estimator.get_params(deep=False) if _is_estimator(estimator) else {}
    for name, setting in settings.items():
        for member in setting if isinstance(setting, list) else ():
            match member:
                case (str(role), inner) if _is_estimator(inner) or name == "steps":
                    yield role, inner
                case (str(role), inner, columns):
                    yield f"{role}: {_one_line(columns)}", inner
    for name, setting in settings.items():
        if _is_estimator(setting) or (name == "remainder" and setting != "drop"):
            yield name, setting


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and hasattr(value, "fit") and not isinstance(value, type)


def _one_line(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return " ".join(without_addresses(text).split())
