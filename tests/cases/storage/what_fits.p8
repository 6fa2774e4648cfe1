; targets: virtual c64 qemu68k
; These uses of split arrays and of changing pointers are sound, and stay allowed.
%import collections
%import fmt
main {
    uword[] first = [1000, 2000, 3000]
    uword[3] second
    ubyte[2] small
    ubyte[9] large
    ^^ubyte chosen = &small
    ^^lifo.Stack<ubyte> stack = []

    sub setup(^^ubyte storage, uword size) {
        if size > 2  return
        lifo.init(stack, storage, size)
    }

    sub start() {
        sys.memcopy(first, second, sizeof(first))
        fmt.line(second)
        sys.memsetw(first, len(first), $0101)
        fmt.line(first)
        chosen = &large
        lifo.init(stack, chosen, 9)
        setup(small, 5)
        fmt.line(stack.capacity)
    }
}

; expected from: working through the program, with the rules of docs/storage.md
