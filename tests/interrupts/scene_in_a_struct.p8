; targets: board c64 nes megadrive
; One struct holds a scene's handler and its update. The main program calls both through it, and the update's text lasts.
%import floats
%import conv
%import referee

main {
    struct Scene {
        pointer vblank
        pointer update
    }
    ^^Scene scene = [&vblank, &update]
    float @shared half = 0.5

    sub work(uword n) {
        cx16.r0 = ((n as float) / half) as uword
        referee.expect(conv.str2uword(conv.str_uw(cx16.r0)) == 2 * n)
    }

    sub vblank() -> bool {
        work(12345)
        referee.ran()
        return false
    }

    sub update() {
        work(321)
    }

    sub start() {
        void call(scene.vblank)
        sys.set_irq(scene.vblank)
        while referee.runs < 30 {
            work(7)
            void call(scene.update)
            referee.expect(cx16.r0 == 642 and conv.str2uword(conv.string_out) == 642)
        }
        referee.report()
    }
}
