; targets: megadrive
; $ff0000 and $ffff0000 are one byte, so the copied table and the small variables keep off both ends of RAM.
%import textio
main {
    &ubyte[64] low = $ff0000
    &ubyte[250] high = $fffe00
    ubyte[] table = [1, 2, 3]
    ubyte[40] @shared counts
    sub start() {
        for ubyte i in 0 to 2 {
            table[i] += 10
            counts[i] = i
        }
        for i in 0 to 63  low[i] = 99
        for i in 0 to 249  high[i] = 98
        for i in 0 to 2  txt.print_ub(table[i] + counts[i])
        txt.print_ub(high[100])
    }
}

; expected from: working through the program
