; targets: virtual c64 qemu68k
; Two tasks wait some thirty levels down in one recursion. The sums of 1 to 25 and of 1 to 30 are 325 and 465.
%import textio
%import coroutines
main {
    sub sum(ubyte n) -> uword reentrant {
        void coroutines.yield()
        if n == 0
            return 0
        return (sum(n - 1) | nothing) + n
    }

    uword @shared nothing

    sub task() {
        txt.print_uw(sum(lsb(coroutines.yield())))
        txt.spc()
    }

    sub start() {
        void coroutines.add(&task, 30)
        void coroutines.add(&task, 25)
        coroutines.run(0)
        txt.print("end")
    }
}

; expected from: working through the program
