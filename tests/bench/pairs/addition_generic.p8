; targets: virtual c64 qemu68k
; Bounces a ball in 8.8 fixed point, held in fixed.q8. addition_plain.p8 does it with words.
%import fixed
%import textio
%zeropage basicsafe

main {
    const fixed.q8 GRAVITY = 23 as fixed.q8
    const fixed.q8 GROUND = 25600 as fixed.q8

    sub start() {
        fixed.q8 height
        fixed.q8 speed
        repeat 5000 {
            speed += GRAVITY
            height = height + speed
            if GROUND < height {
                height = height - speed
                speed = -speed
            }
        }
        txt.print_w(height as word)
        txt.nl()
    }
}

; expected from: models.benchmarks.bouncing_ball
