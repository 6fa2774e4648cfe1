; targets: board megadrive nes
; Only some runs of the handler need its guard, and the text that they make is used after the paths have joined.
%import conv
%import floats
%import referee

main {
    ubyte turn
    float @shared half = 0.5

    sub handler() {
        referee.ran()
        turn++
        ^^ubyte text = "42"
        if turn & 3 == 0
            return
        if turn & 1 == 0
            text = conv.str_ub((21.0 / half) as ubyte)
        referee.expect(text[0] == '4' and text[1] == '2')
    }

    sub start() {
        sys.set_irq(&handler)
        while referee.runs < 90
            referee.expect(conv.str2uword(conv.str_uw((32500.0 / half) as uword)) == 65000)
        referee.report()
    }
}
