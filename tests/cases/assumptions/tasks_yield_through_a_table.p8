; targets: virtual c64 qemu68k
; Two tasks wait in a sub that they reach only through a table.
%import textio
%import coroutines
main {
    ubyte @shared which = 1
    ubyte wanted
    pointer[] ways = [&skip, &spell]

    sub start() {
        void coroutines.add(&first, 0)
        void coroutines.add(&second, 0)
        coroutines.run(0)
    }

    sub first() {
        wanted = 'a'
        void call(ways[which])
    }

    sub second() {
        wanted = 'p'
        void call(ways[which])
    }

    sub skip() {
    }

    sub spell() {
        ubyte letter = wanted
        repeat 3 {
            void coroutines.yield()
            txt.chrout(letter)
            letter++
        }
    }
}

; expected from: working through the program
