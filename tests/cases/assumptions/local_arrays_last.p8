; targets: virtual virtual32 c64 qemu68k
; Local arrays, strings and struct instances are neither overlaid nor initialized again.
%import textio
%zeropage basicsafe

main {
    struct Tally {
        ubyte count
    }

    sub start() {
        repeat 3 {
            first()
            second()
        }
        txt.nl()
    }

    sub first() {
        ubyte[4] counts
        str letters = "a"
        counts[2] += 2
        show(counts[2])
        txt.print(letters)
        letters[0]++
    }

    sub second() {
        uword[] sums = [1000, 2000]
        ubyte[4] scratch
        ^^Tally tally = [5]
        for ubyte i in 0 to 3
            scratch[i] = 99
        sums[1] += scratch[2]
        tally.count++
        show(sums[1])
        show(tally.count)
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
