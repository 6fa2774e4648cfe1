; targets: virtual virtual32 c64 qemu68k
; Control may enter a sub in the middle, call a label, and hand bytes over on the stack.
%import textio
%zeropage basicsafe

main {
    ubyte total

    sub start() {
        whole()
        enter_late()
        show(total)
        twice()
        show(total)
        push(11)
        pushw(2222)
        scramble()
        show(popw())
        show(pop())
        bounce()
        show(total)
        txt.nl()
    }

    sub whole() {
        total = 10
    late:
        total += 5
    }

    sub enter_late() {
        total *= 2
        goto main.whole.late
    }

    sub twice() {
        step_once()
        step_once()
        return
    step_once:
        total += 100
    }

    sub scramble() {
        pushw(total)
        cx16.r0 = popw()
    }

    ; A thousand jumps use no stack.
    uword bounces
    sub bounce() {
        bounces++
        if bounces == 1000 {
            total = 77
            return
        }
        goto rebound
    }

    sub rebound() {
        goto bounce
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
