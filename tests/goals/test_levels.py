import pytest

from askless import AsklessError
from askless.goals import Accuracy, Count, Route, make_goal


@pytest.mark.parametrize("given", [0.98, 98, "98%", " 98 % ", "0,98", "98"])
def test_a_level_has_its_obvious_meaning(given):
    assert Accuracy(given) == Accuracy(0.98)
    assert Route(0.9, confidence=given).confidence == 0.98


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("100%", "every row"),
        (1, "every row"),
        (100, "every row"),
        ("0.98%", "Did you mean 98%"),
        (0.02, "from 50%"),
        (150, "from 50%"),
        (float("nan"), "from 50%"),
        ("high", "such as 95%"),
        (None, "such as 95%"),
        (True, "such as 95%"),
    ],
)
def test_any_other_level_is_refused_with_the_remedy(given, message):
    with pytest.raises(AsklessError, match=message):
        Accuracy(given)


@pytest.mark.parametrize(("given", "margin"), [(2, 0.02), ("2%", 0.02), (0.02, 0.02), ("0.5%", 0.005), ("24%", 0.24)])
def test_a_margin_has_its_obvious_meaning_and_keeps_it_when_stored(given, margin):
    goal = Count(given)
    assert (goal.margin, make_goal(goal.name, goal.parameters())) == (margin, goal)


@pytest.mark.parametrize(("given", "message"), [(0.5, "could be 0.5% or 50%"), (0, "above 0%"), ("30%", "under 25%")])
def test_any_other_margin_is_refused(given, message):
    with pytest.raises(AsklessError, match=message):
        Count(given)
