; targets: virtual virtual32 c64 cx16 qemu68k
; Tasks wait inside the same subs at once. Each keeps its own arguments, locals and loop counters.
%import textio
%import coroutines
main {
    ubyte @shared one = 1
    pointer[] ways = [&pause_twice]

    sub start() {
        void coroutines.add(&first, 0)
        void coroutines.add(&second, 0)
        void coroutines.add(&third, 0)
        void coroutines.yield()         ; no task runs yet
        coroutines.run(0)
        txt.nl()
    }

    ; Prints in rounds 2, 4 and 6.
    sub first() {
        txt.print_l(count(100000, one * 2, 3))
        txt.spc()
    }

    ; Prints in rounds 3 and 6.
    sub second() {
        txt.print_l(count(500, one * 3, 2))
        txt.spc()
    }

    ; Prints in rounds 2 and 5.
    sub third() {
        void call(ways[one - 1])
        txt.print("table ")
        txt.print_ub(descend(one * 3))
        txt.spc()
    }

    sub count(long from, ubyte gap, ubyte times) -> long {
        long total = 0
        for index in 1 to times {
            pause(gap)
            total += from + index
            txt.print_l(from + index)
            txt.spc()
        }
        return total
    }

    sub pause(ubyte rounds) {
        while rounds != 0 {
            void coroutines.yield()
            rounds--
        }
    }

    sub pause_twice() {
        repeat 2
            pause(1)
    }

    sub descend(ubyte depth) -> ubyte reentrant {
        if depth == 0
            return 0
        pause(1)
        return (descend(depth - 1) << 1) + depth
    }
}

; expected from: working through the program
