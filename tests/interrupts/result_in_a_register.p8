; targets: c64 nes board
; `pair` has assembly, so its second result travels in virtual registers. Its call through a table might lead back to
; the handler, which must still save them.
%import referee

main {
    pointer[] steps = [&rest, &rest]
    ubyte @shared choice

    sub rest() { }
    sub pair(word value) -> word, long {
        %asm {{
            nop
        }}
        void call(steps[choice])
        return value, value
    }
    sub work() {
        void call(steps[choice])
        var first, second = pair(-7)
        referee.expect(first == -7 and second == -7)
    }
    sub handler() -> bool {
        work()
        referee.ran()
        return false
    }

    sub start() {
        sys.set_irq(&handler)
        for word n in 1 to 1000 {
            var first, second = pair(n)
            referee.expect(first == n and second == n)
        }
        referee.report()
    }
}
