; targets: virtual c64
; The block lies where the program would, so the program goes around it.
%import textio
main {
    ubyte[250] @shared a = [1] * 250
    ubyte[250] @shared b = [2] * 250
    sub start() {
        txt.print_ub(a[249] + b[0] + @($0901))
        txt.print_l(a[0] as long * 100000)
    }
}
art $0900 {
    ubyte[] rows = [30, 40]
}

; expected from: working through the program
