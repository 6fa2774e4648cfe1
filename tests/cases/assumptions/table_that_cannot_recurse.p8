; targets: virtual c64 qemu68k
; `play` is called through an address, and `bump` calls through a table. That table never holds `play`, so `twice` does
; not recurse and may hand out the address of its variable.
%import textio
%zeropage basicsafe
main {
    pointer[] steps = [&one, &ten]
    pointer scene = &play
    ubyte @shared choice = 1

    sub one() -> uword { return 1 }
    sub ten() -> uword { return 10 }
    sub bump(^^uword total) { total^^ += call(steps[choice]) }
    sub twice(T first) -> uword generic(T) {
        uword total = first
        bump(&&total)
        steps[choice] = &one
        bump(&&total)
        return total
    }
    sub play() { txt.print_uw(twice(choice)) }
    sub start() {
        void call(scene)
        txt.nl()
    }
}

; expected from: working through the program
