; Fixed-point physics that reads like arithmetic. fixed.q8 is a word underneath and adds as quickly as one, but mixing
; it up with a plain word is a compile error.
%import textio
%import fixed
%import fmt
%zeropage basicsafe

main {
    sub start() {
        var gravity = fixed.q8_ratio(3, 4)
        var bounce = fixed.q8_ratio(7, 10)
        var height = fixed.q8_of(24)
        fixed.q8 speed

        repeat 20 {
            speed -= gravity
            height += speed
            if height < fixed.q8_of(0) {
                height = -height
                speed = -speed * bounce
            }
            repeat fixed.round(height)
                txt.spc()
            txt.print("o ")
            fmt.line(height)
        }
    }
}
