; targets: virtual c64
; A pointer with two addresses is held to neither.
%import fmt
main {
    ubyte[2] small
    ubyte[8] large
    uword where
    sub fill() { sys.memset(where, 8, 5) }
    sub start() {
        where = &small
        where[1] = 3
        choose()
        fill()
        fmt.line(small[1] + large[7])
    }
    sub choose() { where = &large }
}

; expected from: working through the program, with the rules of docs/storage.md
