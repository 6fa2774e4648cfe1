; targets: virtual c64 qemu68k
; A nested sub that yields works on its own task's variables of the sub around it: (n + 1) + 1 + n, and then doubled.
%import textio
%import coroutines
main {
    sub work(ubyte n) -> ubyte {
        ubyte total = n + 1
        add()
        pause()
        double()
        return total

        sub add() {
            total++
            void coroutines.yield()
            total += n
        }

        sub pause() {
            void coroutines.yield()
        }

        sub double() {
            total *= 2
        }
    }

    sub task() {
        txt.print_ub(work(lsb(coroutines.yield())))
        txt.spc()
    }

    sub start() {
        void coroutines.add(&task, 1)
        void coroutines.add(&task, 5)
        coroutines.run(0)
        txt.print("end")
    }
}

; expected from: working through the program
