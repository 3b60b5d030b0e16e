import pytest

from shiftkit.base.terms import terms


@pytest.mark.parametrize(
    "forms", ["paginate pagination paginated", "log logs logging logged", "retry retries retried", "add added adding"]
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(set(terms(forms))) == 1


def test_words_that_only_look_alike_stay_apart():
    assert len(set(terms("station state fill file filled"))) == 4
