; targets: cx16
; expected from: Prog8 5b890ac5, run on the X16
%zeropage basicsafe
%import textio
%import psg
%import psg2

main {
    sub level(ubyte voice) {
        txt.print_ub(cx16.vpeek(1, $f9c2 + voice * 4) & 63)
        txt.spc()
    }

    sub listen() {
        repeat 6 {
            void psg.envelopes_irq()
            level(0)
        }
        txt.nl()
    }

    sub listen2() {
        repeat 10 {
            void psg2.update()
            level(1)
        }
        txt.nl()
    }

    sub start() {
        ; An attack of 0 is at once; an envelope starts from the volume; setting the volume does not end it.
        psg.voice(0, psg.LEFT, 0, psg.PULSE, 0)
        psg.envelope(0, 40, 0, 1, 40)
        listen()
        psg.voice(0, psg.LEFT, 30, psg.PULSE, 0)
        psg.envelope(0, 40, 16, 1, 40)
        listen()
        psg.volume(0, 30)
        listen()

        ; A sustain of 0 ends, and the peak lasts two ticks more than the sustain.
        psg2.init()
        psg2.voice(1, psg2.BOTH, 40, psg2.PULSE, 0)
        psg2.envelope(1, 255, 0, 128)
        listen2()
        psg2.envelope(1, 100, 2, 255)
        listen2()

        ; A disabled voice is sent as zeros.
        psg2.voice(1, psg2.DISABLED, 40, psg2.PULSE, 0)
        void psg2.update()
        level(1)
        txt.nl()
    }
}
