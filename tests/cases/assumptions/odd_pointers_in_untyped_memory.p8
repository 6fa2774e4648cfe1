; targets: qemu68k
; A typed pointer may be changed a byte at a time, or lie in memory that is written without a type.
%import textio
main {
    struct Poked {
        ^^uword target
    }
    struct Copied {
        ^^word target
    }
    struct Cell {
        uword value
    }
    struct Mapped {
        uword value
    }
    ubyte[8] @alignword bytes = [0, 1, 2, 3, 4, 5, 6, 7]
    ubyte @shared one = 1

    sub show(uword value) {
        txt.print_uwhex(value, false)
        txt.nl()
    }

    sub start() {
        pointer room = memory("room", 4, 2)
        ^^Poked poked = room
        poked.target = &bytes
        @(room + 3) += one
        show(poked.target^^)

        pointer spare = memory("spare", 4, 2)
        pointer odd = &bytes + one
        sys.memcopy(&odd, spare, 4)
        ^^Copied copied = spare
        show(copied.target^^ as uword)

        ^^Cell cell = &bytes
        setlsb(cell, lsb(cell as long as uword) + one)
        show(cell.value)

        cx16.r0r1sl = &bytes as long + one
        &^^Mapped mapped = &cx16.r0r1sl
        show(mapped.value)
    }
}

; expected from: working through the program
