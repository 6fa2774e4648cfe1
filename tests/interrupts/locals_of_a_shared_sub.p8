; targets: board c64 nes megadrive
; A shared sub's working variables are its own in each call, and what it keeps between calls stays shared.
%import referee

main {
    sub twice(^^uword p) {
        p^^ += p^^
    }

    sub addressed(uword a) -> uword {
        uword t = a
        repeat 3
            twice(&t)
        return t
    }

    sub nested(uword a, uword b, ubyte c) -> uword, uword {
        uword @dirty sum
        sub add() {
            sum += b
        }
        sum = a
        repeat c
            add()
        return sum, a
    }

    sub with_array(ubyte first) -> uword {
        ubyte[100] row
        for ubyte index in 0 to 99
            row[index] = first + index
        uword sum = 0
        for ubyte value in row
            sum += value
        return sum
    }

    sub digits(ubyte n) -> str {
        str text = "??"
        text[0] = '0' + n / 10
        text[1] = '0' + n % 10
        return text
    }

    ubyte handler_calls
    sub tally(ubyte who) -> ubyte {
        ubyte[2] calls
        calls[who]++
        return calls[who]
    }

    sub work(ubyte n) {
        referee.expect(addressed(n) == n * $0008)
        uword sum, first = nested(n, 300, 3)
        referee.expect(sum == 900 + n and first == n)
        referee.expect(with_array(n) == n * $0064 + 4950)
        ^^ubyte text = digits(n)
        referee.expect((text[0] - '0') * 10 + text[1] - '0' == n)
    }

    sub handler() -> bool {
        work(77)
        handler_calls++
        referee.expect(tally(1) == handler_calls)
        referee.ran()
        return false
    }

    sub start() {
        sys.set_irq(&handler)
        for ubyte n in 1 to 12 {
            work(n)
            referee.expect(tally(0) == n)
        }
        referee.report()
    }
}
