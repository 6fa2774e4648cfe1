; Notes wrong results and the runs of handlers. A test passes if it prints "right, interrupted".
%import textio

referee {
    bool spoiled
    ubyte runs

    sub expect(bool holds) {
        if not holds
            spoiled = true
    }

    sub ran() {
        if runs < 100
            runs++
    }

    sub report() {
        sys.set_irqd()
        txt.print(if spoiled then "wrong" else "right")
        txt.print(if runs >= 20 then ", interrupted" else ", left alone")
    }
}
