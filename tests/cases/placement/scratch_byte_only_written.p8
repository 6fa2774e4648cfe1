; targets: c64
; expected from: the value that is stored
%import textio

main {
    &ubyte verdict = $02

    sub start() {
        verdict = 42
        txt.print_ub(@($02))
    }
}
