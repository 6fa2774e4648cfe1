; targets: virtual virtual32 c64 qemu68k
; Every variable, frame and slab lies below sys.progend().
%import textio
%zeropage basicsafe

main {
    ubyte[40] values

    sub start() {
        pointer slab = memory("slab", 300, 0)
        sys.memset(slab, 300, 7)
        show(work(slab))
        pointer heap = sys.progend()
        uword intact
        for uword at in 0 to 1999
            if heap[at] == $a5
                intact++
        show(intact)
        txt.nl()
    }

    sub work(pointer slab) -> long {
        long sum = 0
        for ubyte i in 0 to 39
            values[i] = i
        for i in 0 to 39 {
            sum += values[i]
            sys.memset(sys.progend(), 2000, $a5)
            sum += slab[299 - i]
        }
        return sum
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
