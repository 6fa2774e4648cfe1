; targets: cx16
%zeropage basicsafe
%import textio
%import fmt
%import psg
%import psg2

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub dump(ubyte bank, uword address, ubyte count) {
        repeat count {
            txt.print_ubhex(cx16.vpeek(bank, address), false)
            address++
        }
        txt.nl()
    }

    sub level(ubyte voice) {
        put(cx16.vpeek(1, $f9c2 + (voice << 2)) & 63)
    }

    sub start() {
        psg.voice(2, psg.LEFT, 40, psg.TRIANGLE, 9)
        psg.freq(2, 1181)
        dump(1, $f9c8, 4)
        psg.envelope(2, 50, 80, 1, 100)
        repeat 9 {
            void psg.envelopes_irq()
            level(2)
        }
        txt.nl()

        psg2.init()
        psg2.voice(15, psg2.BOTH, 40, psg2.NOISE, 3)
        psg2.frequency(15, $1234)
        void psg2.update()
        dump(1, $f9fc, 4)
        psg2.envelope(15, 64, 2, 128)
        repeat 9 {
            void psg2.update()
            level(15)
        }
        psg2.off()
        dump(1, $f9fe, 1)
    }
}

; expected from: working through the program, with the library's reference and VERA's registers
