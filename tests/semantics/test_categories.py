import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_lsa import category_cohesion


def test_means_over_all_pairs(any_vectorizer):
    gases, parts = ["oxygen", "carbon", "oxygen lungs"], ["valve", "left valve oxygen"]
    cosines = cosine_similarity(any_vectorizer.transform(gases + parts))
    table = category_cohesion({"gas": gases * 2, "part": set(parts)}, any_vectorizer)
    within = [cosines[np.triu_indices(3, 1)].mean(), cosines[3, 4]]
    assert_allclose(table.loc[["gas", "part"], "within"], within)
    assert_allclose(table["between"], cosines[:3, 3:].mean())


def test_unknown_words_are_left_out(space):
    with pytest.warns(UserWarning, match="'pumpkin'"):
        table = category_cohesion({"a": ["blood", "pumpkin"], "b": []}, space)
    assert_allclose(table, [[1, np.nan, np.nan], [0, np.nan, np.nan]])


@pytest.mark.parametrize("categories", [["blood"], {"a": "blood"}])
def test_words_must_be_listed_under_names(space, categories):
    with pytest.raises(TypeError, match="categories"):
        category_cohesion(categories, space)
