"""Subs of the program's own that work in static storage other than scalar locals. library.py says what they give."""

WORKERS = {
    "through_array": """
sub through_array(uword given) -> uword {
    ubyte[4] work
    for ubyte at in 0 to 3
        work[at] = lsb(given >> at)
    return mkword(work[0] ^ work[3], work[lsb(given) & 3])
}""",
    "through_words": """
sub through_words(uword given) -> uword {
    uword[2] work
    work[0] = given
    work[1] = given * 5
    return work[lsb(given) & 1] - work[0]
}""",
    "through_text": """
sub through_text(uword given) -> str {
    str work = "?" * 5
    void strings.copy(conv.str_uw(given), work)
    return work
}""",
    "through_registers": """
sub through_registers(uword given @R0) -> uword {
    cx16.r1 = 7
    repeat 5
        cx16.r1 += given
    return cx16.r1
}""",
    "through_nested": """
sub through_nested(uword given) -> uword {
    uword work = given
    repeat 3
        advance()
    return work
    sub advance() {
        work = work * 2 + given
    }
}""",
}
