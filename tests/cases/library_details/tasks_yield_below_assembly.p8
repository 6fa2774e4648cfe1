; targets: c64 qemu68k
; A sub's variables are each task's own, even if the way from it to `yield` leads through assembly.
%import textio
%import coroutines
%zeropage basicsafe

main {
    sub start() {
        void coroutines.add(&one, 0)
        void coroutines.add(&two, 0)
        coroutines.run(0)
    }

    sub one() { work(1) }
    sub two() { work(2) }

    sub work(ubyte n) {
        hop()
        txt.print_ub(n)
    }

    asmsub hop() {
        %asm {{
            jmp  p8b_main.p8s_pause
        }}
    }

    sub pause() { void coroutines.yield() }
}

; expected from: working through the program
