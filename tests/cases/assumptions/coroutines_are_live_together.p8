; targets: virtual virtual32 c64 qemu68k
; Tasks keep their locals and loop counters across yield, and see each other's stores.
%import textio
%zeropage basicsafe
%import coroutines

main {
    ubyte turn

    sub start() {
        coroutines.killall()
        void coroutines.add(&counting, 0)
        void coroutines.add(&doubling, 2)
        coroutines.run(0)
        txt.nl()
    }

    sub counting() {
        uword sum = 1000
        repeat 3 {
            turn = 1
            void coroutines.yield()
            sum += turn
            show(sum)
        }
    }

    sub doubling() {
        uword power = 1
        repeat 4 {
            turn = 2
            power *= lsb(coroutines.yield())
            show(power)
        }
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
