; targets: virtual c64 qemu68k
; Calls are made once, in order, and only where `and` and `or` reach them.
%import collections
%import fmt
main {
    ubyte[4] storage
    ^^lifo.Stack<ubyte> stack = []
    sub step(ubyte number) -> ubyte {
        fmt.show(number)
        return number
    }
    sub start() {
        assert_eq(step(1) + step(2), step(3))
        assert(step(4) == 4 or step(5) == 5)
        assert(not (step(6) == 0 and step(7) == 0))
        push(8)
        assert_eq(pop(), 8)
        lifo.init(stack, storage, len(storage))
        assert(lifo.push(stack, 9))
        fmt.line(stack.count)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
