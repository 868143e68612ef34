"""Plots in the style of scikit-learn's displays. They need the ``plot`` extra."""

from sklearn_lsa.evaluation.displays.agreement import AgreementDisplay
from sklearn_lsa.evaluation.displays.dimension_curve import DimensionCurveDisplay
from sklearn_lsa.evaluation.displays.space_map import SpaceMapDisplay

__all__ = ["AgreementDisplay", "DimensionCurveDisplay", "SpaceMapDisplay"]
