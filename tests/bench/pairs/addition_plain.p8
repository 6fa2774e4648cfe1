; targets: virtual c64 qemu68k
; Bounces a ball in 8.8 fixed point, held in words. addition_generic.p8 does it with fixed.q8.
%import textio
%zeropage basicsafe

main {
    const word GRAVITY = 23
    const word GROUND = 25600

    sub start() {
        word height
        word speed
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
