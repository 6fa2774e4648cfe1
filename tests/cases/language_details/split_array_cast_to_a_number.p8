; The cast gives the address of the low bytes, so a word there is made of two of them.
; targets: virtual c64
; expected from: arithmetic
%import textio

main {
    uword[] words = [$1122, $3344, $5566]

    sub start() {
        txt.print_uwhex(peekw(words as uword + 1), false)
    }
}
