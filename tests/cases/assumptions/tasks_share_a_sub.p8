; targets: virtual c64 qemu68k
; Two tasks are inside one reentrant sub at once, and each keeps its own values across the switch.
%import textio
%import coroutines
main {
    uword @shared seed = 7
    sub start() {
        void coroutines.add(&first, 0)
        void coroutines.add(&second, 0)
        coroutines.run(0)
        txt.nl()
    }
    sub first() {
        work(seed)
    }
    sub second() {
        work(seed * 100)
    }
    sub work(uword amount) reentrant {
        uword total = amount + 1
        repeat 3 {
            pause()
            total += amount
            txt.print_uw(total)
            txt.spc()
        }
    }
    sub pause() {
        void coroutines.yield()
    }
}

; expected from: working through the program
