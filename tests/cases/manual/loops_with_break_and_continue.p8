; targets: virtual virtual32 c64 qemu68k
; break and continue in each kind of loop, also from inside `when`.
%import textio
%zeropage basicsafe

main {
    sub start() {
        ubyte i = 0
        while true {
            i++
            if i == 2  continue
            if i == 4  break
            show(i)
        }
        txt.nl()
        do {
            i++
            if i == 7  continue
            show(i)
        } until i >= 7
        txt.nl()
        repeat 5 {
            i++
            when i {
                9 -> continue
                11 -> break
            }
            show(i)
        }
        txt.nl()
        for i in 250 to 255 {
            if i & 1 == 1  continue
            for j in [1, 2, 3] {
                if j == 2  break
                show(i + j)
            }
        }
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
