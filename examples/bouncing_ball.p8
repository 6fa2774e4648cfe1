; Fixed-point physics that reads like arithmetic. fixed.q8 is a word underneath and adds as quickly as one, but mixing
; it up with a plain word is a compile error.
%import textio
%import fixed
%import fmt
%zeropage basicsafe

main {
    const fixed.q8 GRAVITY = 0.75
    const fixed.q8 BOUNCE = 0.7

    sub start() {
        fixed.q8 height = 24
        fixed.q8 speed

        repeat 20 {
            speed -= GRAVITY
            height += speed
            if height < 0 {
                height = -height
                speed = -speed * BOUNCE
            }
            repeat fixed.round(height)
                txt.spc()
            txt.print("o ")
            fmt.line(height)
        }
    }
}
