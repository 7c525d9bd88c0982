import msgspec
import pytest

from blackjack.classroom.gradebooks.roster import Enrolled, Roster, read_roster
from blackjack.errors import InputError

# In each gradebook, @1 to @3 mark the cells that hold the grades.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (501),Cards (502),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,50.00,(read only)
"Byron, Ada",1001,00731,abyron,CS 101,9.50,@1,95.00
"Núñez, José",1002,00732,jnunez,CS 101,7.25,@2,72.50
"Li, Wei",1003,00733,wli,CS 101,8.00,@3,80.00
"Student, Test",1099,,9f8e7d,CS 101,,,
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 1001","Ada Byron","Submitted for grading",@1,50.00,-,"Two
lines, and ""quotes""."
"Participant 1002","José Núñez","Submitted for grading",@2,50.00,-,
"Participant 1003","Wei Li","No submission",@3,50.00,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 50 Score] |7"\t\
"Cards [Total Pts: 50 Score] |8"
"Byron"\t"Ada"\t"1001"\t""\t"@1"
"Núñez"\t"José"\t"1002"\t""\t"@2"
"Li"\t"Wei"\t"1003"\t""\t"@3"
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,Cards Points Grade <Numeric MaxPoints:50>,End-of-Line Indicator
#1001,Byron,Ada,@1,#
#1002,Núñez,José,@2,#
#1003,Li,Wei,@3,#
"""
PLAIN = "id,name\n1001,Ada Byron\n1002,José Núñez\n1003,Wei Li\n"
SUBMITTED = {"1001": "byronada", "1002": "Jose Nunez"}
POINTS = {"1001": 47.5, "1002": 50.0, "1003": 0.0}


def with_cells(text, *cells):
    for number, cell in enumerate(cells or ("", "", ""), 1):
        text = text.replace(f"@{number}", cell)
    return text


@pytest.fixture
def read(saved):
    def read(text, submitted=SUBMITTED, column=None, id_column=None):
        content = with_cells(text) if isinstance(text, str) else text
        return read_roster(saved(content), submitted, column, id_column)

    return read


def ids(roster):
    return [student.id for student in roster.students]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
@pytest.mark.parametrize(
    ("text", "column"),
    [(CANVAS, "cards"), (MOODLE, None), (BLACKBOARD, "Cards"), (BRIGHTSPACE, " CARDS ")],
    ids=["canvas", "moodle", "blackboard", "brightspace"],
)
def test_the_upload_differs_from_the_export_only_in_the_grades(
    read, text, column, mark, encoding, ending
):
    text = mark + text.replace("\n", ending)
    roster = read(with_cells(text).encode(encoding), column=column)
    stored = msgspec.json.decode(msgspec.json.encode(roster), type=Roster)
    assert stored == roster
    assert stored.upload(POINTS) == with_cells(text, "47.5", "50", "0").encode(encoding)
    assert ids(roster) == ["1001", "1002", "1003"]
    assert roster.students[1].name in ("José Núñez", "Núñez, José")
    assert not any(student.guess for student in roster.students)
    assert roster.out_of == 50
    assert len(roster.notes) == 2


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("id,name\n1001,Ada", None, "id,name,Blackjack\n1001,Ada,47.5"),
        ("id\n1001\n\n", None, "id,Blackjack\n1001,47.5\n\n"),
        ("id,Grade\n1001,3\n", None, "id,Grade,Blackjack\n1001,3,47.5\n"),
        ("id,name,A\n1001\n", "A", "id,name,A\n1001,,47.5\n"),
        ("id,name,A\n1001\n", "B", "id,name,A,B\n1001,,,47.5\n"),
        ("id,A,A (7)\n1001,,\n", "A", "id,A,A (7)\n1001,47.5,\n"),
        ("A,id\n,1001\n", "A", "A,id\n47.5,1001\n"),
        ("id;name\n1001;Ada\n", "A", "id;name;A\n1001;Ada;47,5\n"),
        ("id;B\n1001;2.5\n", "A", "id;B;A\n1001;2.5;47.5\n"),
        ('id,B\n1001,"2,5"\n', "A", 'id,B,A\n1001,"2,5","47,5"\n'),
        ("sep=|\nid|name\n1001|Ada\n", "A", "sep=|\nid|name|A\n1001|Ada|47.5\n"),
        ("id\n1001\n", 'A, "B"', 'id,"A, ""B"""\n1001,47.5\n'),
        (
            "CS 101; autumn,,\n,,,\n, ID ,Name,\n,1001,Ada,\n,,,\n",
            "A",
            "CS 101; autumn,,\n,,,\n, ID ,Name,A,\n,1001,Ada,47.5,\n,,,,\n",
        ),
        (
            "Username,End-of-Line Indicator\n#1001,#\n",
            "A",
            "Username,A Points Grade,End-of-Line Indicator\n#1001,47.5,#\n",
        ),
    ],
)
def test_the_column_is_filled_or_added_in_the_style_of_the_file(read, text, column, expected):
    assert read(text, column=column).upload(POINTS).decode() == expected


def test_filled_cells_are_counted_and_an_excused_student_stays_excused(read):
    roster = read(with_cells(CANVAS, "12.00", "13.00", "EX"), column="Cards")
    assert "replaces 2 filled cells" in roster.notes[-1]
    assert "excused" in roster.students[2].guess
    upload = roster.upload({"1001": 1 / 3, "1003": 0})
    assert upload.decode() == with_cells(CANVAS, "0.333333", "13.00", "EX")


def test_a_column_with_the_usual_name_is_neither_filled_nor_doubled_unasked(read):
    with pytest.raises(InputError, match="To fill it, give --column Blackjack"):
        read("id,blackjack (702)\n1001,3\n")


def test_a_new_column_that_may_be_a_slip_is_pointed_out(read):
    assert 'new column, "Crads". Did you mean "Cards"?' in read(CANVAS, column="Crads").notes[1]
    assert "--column" in read(CANVAS).notes[1]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("id,A (1),A (2)\n1001,,\n", "A", 'several headings .*"A \\(1\\)", "A \\(2\\)"'),
        *((CANVAS, each, "as it is") for each in ("id", "Student", "Section", "Current Score")),
        (MOODLE, "Last modified (grade)", "only from the column"),
        (BLACKBOARD, "Total", "as it is"),
        (BRIGHTSPACE, "First name", "as it is"),
        (BRIGHTSPACE, "End-of-Line Indicator", "as it is"),
        ("Matrikel,name\n1001,A\n1002,B\n", "Matrikel", "as it is"),
        *((PLAIN, each, "cannot be a heading") for each in ("=1+1", " @A", "a;-1", "a\nb")),
    ],
)
def test_a_column_that_cannot_take_the_grades_is_refused(read, text, column, cause):
    with pytest.raises(InputError, match=cause):
        read(text, column=column)


@pytest.mark.parametrize(
    ("cell", "student"),
    [
        ("42", "0042"),
        ("0042", "42"),
        ("1001.0", "1001"),
        ('"1,001"', "1001"),
        ("#ABYRON", "abyron"),
        ('="007"', "007"),
        ("participant 7", "7"),
        ("7", "Participant 7"),
    ],
)
def test_an_id_is_found_however_it_is_written(read, cell, student):
    assert read(f"id\n{cell}\n", {student: "Ada"}).students == (Enrolled(student, "", 2),)


def test_ids_that_look_alike_stay_apart_if_both_are_written(read):
    roster = read("id\n007\n7\n", {"7": "Ada"})
    assert roster.upload({"7": 5, "007": 0}) == b"id,Blackjack\n007,0\n7,5\n"


@pytest.mark.parametrize(
    ("text", "submitted", "cause"),
    [
        ("id\n7\n", ["07", "007"], 'row 2, "id": "7" could be any of "07", "007"'),
        ("id\n7\n7\n", ["7", "007"], "row 3.*row 2 has the id"),
        ("id\n07\n007\n", ["7"], "row 3.*row 2 has the id"),
        ("id\n1\n2\n2\n", ["1"], "row 4.*row 3 has the id"),
        ("id\n1\n1.23457E+11\n", ["1"], "row 3.*rounded"),
        ("id;name\n1,23457E+11;Ada\n", ["123456789012"], "row 2.*rounded"),
        ("id,login\n1,2\n2,1\n", ["1", "2"], '"id" and "login".*--id-column'),
        ("id,name\n8,Bob\n", ["1"], 'no submission is on the roster.*"1"'),
        ("id,name\n", ["1"], "no submission is on the roster"),
        ("1,Ada\n2,Bob\n", ["1", "2"], "no headings.*--id-column"),
    ],
)
def test_ids_that_could_give_a_student_the_wrong_grade_are_refused(read, text, submitted, cause):
    with pytest.raises(InputError, match=cause):
        read(text, dict.fromkeys(submitted, "Ada"))


def test_the_id_column_is_the_one_that_holds_the_ids(read):
    assert ids(read(CANVAS, {"wli": "x"})) == ["abyron", "jnunez", "wli"]
    assert ids(read("id,login\n1,1\n2,b\n", {"1": "x", "b": "y"})) == ["1", "b"]
    assert ids(read("id,login\n1,2\n2,1\n", {"1": "x"}, id_column="LOGIN")) == ["2", "1"]
    assert ids(read("Nr.;Note\n1001;\n", id_column="Nr.")) == ["1001"]
    with pytest.raises(InputError, match='Did you mean "SIS Login ID"'):
        read(CANVAS, id_column="SIS Logon ID")


def test_a_column_headed_student_may_hold_ids_or_names(read):
    assert read("Student\n1001\n1002\n").students == (
        Enrolled("1001", "", 2),
        Enrolled("1002", "", 3),
    )
    names = ["Ada Byron", "Wei Li", "Jose Nunez"]
    text = "Section ID,Student\n1,Ada Byron\n1,Wei Li\n1,José Núñez\n"
    roster = read(text, {name: name for name in names})
    assert ids(roster) == names
    assert [bool(student.guess) for student in roster.students] == [False, False, True]


def test_marks_are_not_taken_for_ids(read):
    text = "name,Quiz\nAda,2\nBob,9\nCy,9\n"
    assert ids(read(text, {"1": "Ada", "2": "Bob", "3": "Cy"})) == ["1", "2", "3"]


def test_names_link_a_roster_that_has_other_ids(read):
    roster = read(BRIGHTSPACE, {"71": "byronada", "72": "NUNEZ, Jose"})
    assert ids(roster) == ["71", "72", "1003"]
    assert ["only the name" in each.guess for each in roster.students] == [True, True, False]


@pytest.mark.parametrize(
    ("rows", "submitted"),
    [
        ("a,Wei Li\nb,Li Wei\n", {"1": "Wei Li"}),
        ("a,Wei Li\n", {"1": "Wei Li", "2": "Wei Li (2)"}),
        ("a,Wei Li\n", {"1": "Wei Li", "2": "Wei Li"}),
        ("a,Wei Li\n", {"1": "Wei"}),
        ("a,\n", {"1": "-"}),
    ],
)
def test_a_name_links_nobody_unless_it_is_unique_on_both_sides(read, rows, submitted):
    roster = read(f"id,name\nz,Ada\n{rows}", {"9": "Ada", **submitted})
    assert set(ids(roster)) - {"a", "b"} == {"9"}


def test_an_id_shared_by_chance_does_not_give_away_a_grade(read):
    submitted = {"1003": "Ada Byron", "72": "José Núñez"}
    with pytest.raises(InputError, match=r'row 4.*"Ada Byron".*row 2.*"First Name" to go by names'):
        read(BRIGHTSPACE, submitted)
    by_names = read(BRIGHTSPACE, submitted, id_column="First Name")
    assert ids(by_names) == ["1003", "72", "1003-2"]
    by_ids = read(BRIGHTSPACE, submitted, id_column="OrgDefinedId")
    assert ids(by_ids) == ["1001", "1002", "1003"]
    assert all(student.guess for student in by_ids.students)


def test_a_column_that_links_far_fewer_than_the_names_is_not_trusted(read):
    submitted = {"4": "team", "7": "Ada", "8": "Bob", "9": "Cy"}
    with pytest.raises(InputError, match="another kind of id"):
        read("id,name\n1,Ada\n2,Bob\n3,Cy\n4,Di\n", submitted)


def test_a_submission_with_a_wrong_id_is_pointed_out_and_not_linked(read):
    wei = read(PLAIN, {**SUBMITTED, "3001": "Wei Li"}).students[2]
    assert (wei.id, wei.row) == ("1003", 4)
    assert 'the name of the submission "Wei Li"' in wei.guess


def test_rows_that_are_nobodys_are_skipped_and_named(read):
    roster = read(
        PLAIN + "id,name\n,Section B\nTotal,\nSaved on 1 October\n1004,\n5,Test Student\n"
    )
    assert ids(roster) == ["1001", "1002", "1003", "1004", "5"]
    assert roster.notes[-1].startswith('Skipped 3 rows with no id: "row 6: Section B"')
