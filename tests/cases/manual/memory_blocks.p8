; targets: virtual virtual32 c64 qemu68k
; memory() gives one aligned block for each name, also in constants, arrays and structs.
%import textio
%zeropage basicsafe

main {
    struct Buffer {
        pointer start
        uword size
    }
    const pointer PAGE = memory("page", 300, 256)
    pointer[] both = [memory("small", 10, 0), PAGE]

    sub start() {
        ^^Buffer buffer = [memory("small", 10, 0), 10]
        show(lsb(PAGE))
        show(both[1] == memory("page"))
        show(buffer.start == both[0])
        PAGE[299] = 5
        @(both[0]) = 6
        show(@(both[1] + 299) + @(buffer.start))
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
