; targets: board megadrive
; Both sides use the float functions, and turn floats into text and back.
%import floats
%import strings
%import referee

main {
    ubyte turn

    sub handler() {
        referee.ran()
        turn++
        when turn & 15 {
            0 -> referee.expect(abs(floats.sin(0.5) - 0.479426) < 0.0001)
            5 -> referee.expect(strings.compare(floats.tostr(-12.25), "-12.25") == 0)
            10 -> referee.expect(abs(floats.ln(10.0) - 2.302585) < 0.0001 and floats.parse("7.5") == 7.5)
        }
    }

    sub start() {
        sys.set_irq(&handler)
        float @shared angle = 2.0
        repeat 2 {
            referee.expect(abs(floats.cos(angle) + 0.416147) < 0.0001)
            referee.expect(abs(floats.ln(angle) - 0.693147) < 0.0001)
            referee.expect(strings.compare(floats.tostr(angle * 160.25), "320.5") == 0)
            referee.expect(floats.parse("-1024.5") == -1024.5)
        }
        referee.report()
    }
}
