; A sub's variables are each task's own, even if the way from it to `yield` leads through a `goto`.
%import textio
%import coroutines
%zeropage basicsafe

main {
    pointer @shared destination

    sub start() {
        destination = &pause
        void coroutines.add(&one, 0)
        void coroutines.add(&two, 0)
        coroutines.run(0)
    }

    sub one() {
        by_name(1)
        by_address(3)
        by_label(5)
        goto last
    }

    sub two() {
        by_name(2)
        by_address(4)
        by_label(6)
        goto last
    }

    sub by_name(ubyte n) {
        to_sub()
        txt.print_ub(n)
    }

    sub by_address(ubyte n) {
        to_address()
        txt.print_ub(n)
    }

    sub by_label(ubyte n) {
        to_label()
        txt.print_ub(n)
    }

    ; The tasks get here only by a jump.
    sub last() {
        ubyte n = coroutines.current() + 7
        void coroutines.yield()
        txt.print_ub(n)
    }

    sub to_sub() { goto pause }
    sub to_address() { goto destination }
    sub to_label() { goto main.pause.inside }

    sub pause() {
inside:
        void coroutines.yield()
    }
}

; expected from: working through the program
