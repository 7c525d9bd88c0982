"""Canvas's flat export: `name[_LATE]_userid_fileid_filename`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from blackjack.classroom.intake.members import ARCHIVE, DAMAGE, Kind, Member
from blackjack.classroom.intake.submission import SET_ASIDE, Export, Submission, by_top_name
from blackjack.text import quoted

_UPLOAD = re.compile(
    r"(?P<name>.*?)(?P<late>_(?i:late))?_(?P<user>[0-9]+)_"
    r"(?:(?P<file>[0-9]{1,30})_(?P<filename>(?!\.\.?$).+)|(?:text|link)\.html)"
)
_REPEAT = re.compile(r"(?<=[^.])-[0-9]{1,2}(?=(\.tar)?(\.\w+)?$)")
_MOST_READ = 1 << 18


def read_canvas(members: Sequence[Member]) -> Export | None:
    """None unless most of what is here is named as Canvas names it."""
    uploads: defaultdict[str, list[tuple[re.Match[str], Member]]] = defaultdict(list)
    left_out = []
    for name, (first, *_) in by_top_name(members).items():
        match = _UPLOAD.fullmatch(name)
        if match and first.kind is Kind.FILE and len(first.parts) == 1:
            uploads[match["user"]].append((match, first))
        else:
            left_out.append(name)
    if sum(map(len, uploads.values())) < max(len(left_out), 1):
        return None
    return Export("a Canvas export", [_submission(*each) for each in uploads.items()], left_out)


def _submission(user: str, uploads: list[tuple[re.Match[str], Member]]) -> Submission:
    """File ids rise with time, so the highest of a name is the student's last word."""
    late = any(match["late"] for match, _ in uploads)
    submission = Submission(uploads[0][0]["name"] or user, [user], [], late)
    texts = b"\n".join(_text_of(member) for _, member in uploads)
    newest: dict[str, str] = {}
    for match, member in sorted(uploads, key=lambda upload: -int(upload[0]["file"] or 0)):
        given = match["filename"] or "entry.html"
        # A Makefile that names part-1.c shows that the number is the student's own.
        name = given if given.encode() in texts else _REPEAT.sub("", given, count=1)
        if name in newest:
            submission.notes.append(f"took {quoted(newest[name])} over the older {quoted(given)}")
            submission.members.append(member.renamed(SET_ASIDE, f"{match['file']}_{given}"))
        else:
            newest[name] = given
            submission.members.append(member.renamed(name))
    return submission


def _text_of(member: Member) -> bytes:
    if not ARCHIVE.search(member.path):
        with suppress(*DAMAGE):  # which is told when the file is copied
            if file := member.open():
                with file:
                    return file.read(_MOST_READ)
    return b""
