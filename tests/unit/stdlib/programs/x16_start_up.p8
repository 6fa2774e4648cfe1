; targets: cx16
%zeropage basicsafe
%import textio

main {
    &ubyte charset_lock = $0372

    sub start() {
        txt.print_bool(charset_lock >= $80)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
