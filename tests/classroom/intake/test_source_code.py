"""The C files that a program without a Makefile is built from."""

import pytest

from blackjack.classroom.intake.source_code import Code, files_in, files_to_link

VALUE = "int value(char rank) { if (rank) { return rank; } return '}' + '{'; }\n"
CALLS = "int value(char);\nint main(void) { return value('A'); }\n"
ALONE = "int main(void) { return 0; }\n"


@pytest.mark.parametrize(
    ("main", "others", "left_out"),
    [
        (CALLS, {"cards.c": VALUE}, []),
        (ALONE, {"draft.c": "int f(int a) { return a + }\nto do"}, ["draft.c"]),
        (VALUE + CALLS, {"old.c": VALUE}, ["old.c"]),
        (f"static {VALUE}{ALONE}", {"old.c": VALUE}, ["old.c"]),
        (CALLS, {"a_copy_of_cards.c": VALUE, "cards.c": VALUE}, ["a_copy_of_cards.c"]),
        (CALLS, {"b.c": "int ten() { return 10; }", "c.c": "int value(int r) { ten(); }"}, []),
        ("extern int chart[2];" + ALONE, {"c.c": "void f() {} int chart[2] = {1, 2};"}, []),
        ("extern int b;" + ALONE, {"c.c": "int a = 1, b = 2;"}, []),
        ("struct s *at(void);" + ALONE, {"c.c": "int x; struct s *at(void) { return 0; }"}, []),
        ('#include "c.h"\n' + ALONE, {"c.h": "#define V value(1)", "c.c": VALUE}, []),
        (CALLS, {"c.c": "#define OPEN(x) x\nint other() {}\nint\nvalue(char r)\n{ }"}, []),
        (CALLS, {"c.c": "int other() {}\nint value(r) char r; { return r; }"}, []),
        (CALLS, {"c.c": "int other() {}\nDEFINE(value) { return 1; }"}, []),
        (CALLS, {"c.c": "int a;\n#if X\nint f() {\n#else\nint f(int b) {\n#endif\n}" + VALUE}, []),
    ],
)
def test_only_what_nothing_needs_is_left_out(tmp_path, main, others, left_out):
    for name, text in {"main.c": main, **others}.items():
        (tmp_path / name).write_text(text)
    sources = [tmp_path / name for name in others if name.endswith(".c")]
    linked = files_to_link(tmp_path / "main.c", sources, Code(files_in(tmp_path)))
    assert [file.name for file in sources if file not in linked] == left_out
