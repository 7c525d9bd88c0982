import msgspec
import pytest

from blackjack.classroom.gradebooks.adjustments import Adjustment, Change, read_adjustments
from blackjack.errors import InputError

IDS = ("0042", "abyron", "07", "007")


def test_the_rows_of_a_student_add_up(saved):
    text = (
        "Marks for style\n\n ID ,Name,Points,Late days,Comment\n"
        '42,Wei,-2.5,,"Long, ""clever""\r\nfunctions"\n'
        "0042,Wei,+4,1.5,Appeal\n"
        "42.0,Wei,,,See me\n"
        "ABYRON,Ada,,0,\n"
        "left,Bob,,,\n"
    )
    changes = Change(-2.5, 'Long, "clever"\nfunctions'), Change(4, "Appeal"), Change(0, "See me")
    found = read_adjustments(saved(text), IDS)
    assert found == {"0042": Adjustment(changes, 1.5), "abyron": Adjustment((), 0)}
    assert msgspec.json.decode(msgspec.json.encode(found), type=dict[str, Adjustment]) == found


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("id;points\n42;−2,5\n", -2.5),
        ('id,points\n42,"0,125"\n', 0.125),
        ("id,points\n42,2.125\n", 2.125),
        ("id\tpoints\r42\t– 2\r", -2),
        ("sep=;\r\nid;points\r\n42;1.25E+00", 1.25),
    ],
)
def test_numbers_are_read_as_spreadsheets_write_them(saved, text, points):
    assert read_adjustments(saved(text), IDS) == {"0042": Adjustment((Change(points, ""),))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,points\n42,1\n0042,1.0\n", "row 3: repeats row 2"),
        ("id,late_days\n42,0\n42,2\n", "row 3, late_days: is 2, but an earlier row"),
        ("id,points\nabyrom,1\n", 'row 2, id: .*Did you mean "abyron"'),
        ("id,points\n7,1\n", 'could be any of "07", "007"'),
        ("id,points\n1.2E+11,1\n", "rounded"),
        ("id,points\n,1\n", "row 2, id: is empty"),
        ("id,late_days\n42,-1\n", "from 0 to 1,000"),
        *((f"id,points\n42,{each}\n", "must be a number") for each in ("nan", "inf", "5%", "1_0")),
        ("id,points\n42,1E+999\n", "must be a number"),
        *((f'id,points\n42,"{each}"\n', "two numbers") for each in ("1,000", "-1.000")),
        ("id;points\n42;1.250\n", "two numbers"),
        ("id,points\n42,2,5\n", '"5" is under no heading'),
        ("id,points,comment\n42,2,5\n", "decimal comma"),
        ("id,comment\n42," + "x" * 2001, "2,000 characters"),
        ("id,pionts,comment\n", '"pionts" would be ignored. Head it points'),
        ("id,points,Style points\n", "Head it points"),
        ("id,points,days late\n", "Head it late_days"),
        ("id,points,comments\n", "Head it comment"),
        ("id,points,Points\n", "two columns"),
        ("name,points\n", "a heading is missing"),
        ("id,name\n", "a heading is missing"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_adjustments(saved(text), IDS)


def test_all_mistakes_are_reported_at_once(saved):
    with pytest.raises(InputError, match="has 3 mistakes"):
        read_adjustments(saved("id,points,late_days\nnobody,x,\n42,1,-1\n"), IDS)
