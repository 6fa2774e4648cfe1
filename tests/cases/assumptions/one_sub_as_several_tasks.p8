; targets: virtual c64 qemu68k
; Each task has its own count of a `repeat`, what it has pushed, and the variables of a reentrant sub. A variable whose
; address is taken is common, so another task can set it.
%import textio
%import coroutines
main {
    pointer flag

    sub start() {
        void coroutines.add(&stars, 2)
        void coroutines.add(&stars, 3)
        void coroutines.add(&letters, 'a')
        void coroutines.add(&letters, 'x')
        void coroutines.add(&waiter, 0)
        void coroutines.add(&waker, 0)
        coroutines.run(0)
        txt.nl()
    }

    sub stars() {
        repeat lsb(coroutines.yield()) {
            txt.chrout('*')
            void coroutines.yield()
        }
    }

    sub letters() reentrant {
        ubyte letter = lsb(coroutines.yield())
        push(letter + 2)
        repeat 2 {
            txt.chrout(letter)
            letter++
            void coroutines.yield()
        }
        txt.chrout(pop())
    }

    sub waiter() {
        wait_for_flag()
        txt.chrout('!')
    }

    sub wait_for_flag() {
        ubyte raised = 0
        flag = &raised
        while raised == 0
            void coroutines.yield()
    }

    sub waker() {
        void coroutines.yield()
        @(flag) = 1
    }
}

; expected from: working through the program
