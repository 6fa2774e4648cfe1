; targets: board megadrive
; Locals that a pointer or a nested sub sets up are each call's own. An array that one store only updates is shared.
%import conv
%import referee

main {
    ubyte @shared spin
    ubyte told

    sub digits(uword n) -> str {
        str text = "?????"
        pointer at = &text + 5
        do {
            at--
            @(at) = '0' + lsb(n % 10)
            n /= 10
        } until n == 0
        return at
    }

    sub four_times(ubyte n) -> ubyte {
        ubyte[4] copies
        sub fill() {
            for ubyte index in 0 to 3
                copies[index] = n
        }
        fill()
        return copies[0] + copies[1] + copies[2] + copies[3]
    }

    sub set(^^uword target, uword value) {
        target^^ = value
    }

    sub plus_three(uword n) -> uword {
        uword @dirty result
        set(&result, n)
        repeat 3
            result++
        return result
    }

    sub note(ubyte who, ubyte value) -> ubyte {
        ubyte[2] latest
        latest[who] = value
        repeat 20
            spin++
        return latest[1]
    }

    sub work(uword n) {
        referee.expect(conv.str2uword(digits(n)) == n)
        referee.expect(four_times(lsb(n)) == lsb(n * 4) and plus_three(n) == n + 3)
    }

    sub handler() {
        work(54321)
        told++
        void note(1, told)
        referee.ran()
    }

    sub start() {
        sys.set_irq(&handler)
        for uword n in 1 to 100 {
            work(n)
            void note(0, 0)
            sys.set_irqd()
            referee.expect(note(0, 0) == told)
            sys.clear_irqd()
        }
        referee.report()
    }
}
