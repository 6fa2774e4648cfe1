; targets: cx16
; On the X16 a number may be hexadecimal or binary.
; expected from: arithmetic
%import textio
%import floats
%zeropage basicsafe

main {
    str[] texts = ["$ff", "%101", " $00c0 00", "$1g", "$aq", "%12", "$1234567", "$"]

    sub start() {
        ubyte index
        for index in 0 to len(texts) - 1 {
            floats.print(floats.parse(texts[index]))
            txt.nl()
        }
    }
}
