; targets: virtual c64 qemu68k
; A name may hold combining marks, and a bool counts as 0 or 1 among numbers.
%import textio
%zeropage basicsafe

main {
    bool @shared ค่า = true
    bool @shared मूल्य = false
    ubyte[] odd = [1, 3]

    sub start() {
        txt.print_ub((ค่า in odd) as ubyte)
        txt.print_ub((मूल्य in odd) as ubyte)
        txt.print_ub((ค่า in [0, 2]) as ubyte)
        txt.print_ub((मूल्य in [0, 2]) as ubyte)
        txt.print_ub((मूल्य not in [true]) as ubyte)
        txt.nl()
    }
}

; expected from: working through the program
