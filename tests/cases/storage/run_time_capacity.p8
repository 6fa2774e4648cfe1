; targets: virtual c64 qemu68k
; A capacity that is known only at run time is cut down to the storage.
%import collections
%import fmt
%import strings
main {
    uword[3] @nosplit items
    ^^lifo.Stack<uword> stack = []
    uword @shared wanted = 200
    str short = "abc"

    sub attach(T[] storage, uword size) generic(T) {
        if size != 0
            lifo.init(stack, storage, size)
    }

    sub start() {
        lifo.init(stack, items, wanted)
        fmt.line(stack.capacity)
        lifo.init(stack, items, wanted - 198)
        fmt.line(stack.capacity)
        lifo.init(stack, &items[2], wanted)
        fmt.line(stack.capacity)
        fmt.line(strings.ncopy("longer", short, lsb(wanted)))
        fmt.line(short)
        attach(items, 100)
        fmt.line(stack.capacity)
    }
}

; expected from: working through the program, with the rules of docs/storage.md
