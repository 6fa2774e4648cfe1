; targets: cx16
; On the X16 a number may be hexadecimal or binary.
; expected from: arithmetic
%import textio
%import floats
%zeropage basicsafe

main {
    str[] texts = ["$ff", "%101", " $00c0 00", "$1g", "%12", "$1234567", "$"]

    sub start() {
        uword text
        for text in texts {
            floats.print(floats.parse(text))
            txt.nl()
        }
    }
}
