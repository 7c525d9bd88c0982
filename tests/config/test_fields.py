import pytest

from blackjack.config import fields

COUNT = fields.whole(1, 2**63 - 1)


@pytest.mark.parametrize("value", [1000, 1000.0, "1000", " 1000 ", "1000.0", "1e3"])
def test_a_whole_number_in_a_file(value):
    assert COUNT(value) == 1000


@pytest.mark.parametrize("check", [COUNT, fields.seconds])
@pytest.mark.parametrize("value", ["1,000", "1.000", " 1.000", "0,5", "nan", "9" * 99, True, []])
def test_a_doubtful_number_in_a_file_is_refused(check, value):
    with pytest.raises(fields.Mistake):
        check(value)


@pytest.mark.parametrize(
    ("typed", "count"), [("1,000", 1000), ("1_000", 1000), ("2.5E3", 2500), ("1e18", 10**18)]
)
def test_a_command_line_takes_more_spellings(typed, count):
    assert COUNT(fields.parse_count(typed)) == count


@pytest.mark.parametrize(("typed", "seconds"), [(".5", 0.5), ("1.000", 1), ("1e-1", 0.1)])
def test_seconds_on_a_command_line(typed, seconds):
    assert fields.seconds(fields.parse_number(typed)) == seconds


def test_a_long_seed_is_exact_or_refused():
    assert fields.seed(str(2**200 + 1)) == 2**200 + 1
    with pytest.raises(fields.Mistake):
        fields.seed("1e30")


@pytest.mark.parametrize("value", ["1.234567890123457e18", "9007199254740993.0", "1.000"])
def test_a_command_line_never_rounds_a_count(value):
    with pytest.raises(fields.Mistake):
        COUNT(fields.parse_count(value))
