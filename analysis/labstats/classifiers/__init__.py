"""Discriminant analysis and nearest neighbours."""

from ._discriminant import LdaFit, QdaFit, lda, qda
from ._knn import KnnFit, knn

__all__ = ["KnnFit", "LdaFit", "QdaFit", "knn", "lda", "qda"]
