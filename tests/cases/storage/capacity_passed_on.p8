; targets: virtual c64 qemu68k
; A run-time capacity is cut down through a sub that passes it on. A sub that examines the count decides for itself.
%import collections
%import fmt
main {
    ubyte[2] items
    ^^lifo.Stack<ubyte> stack = []
    uword @shared wanted = 9

    sub setup(^^ubyte where, uword size) { lifo.init(stack, where, size) }
    sub careful(^^ubyte where, uword size) {
        if size > 2  return
        lifo.init(stack, where, size)
    }

    sub start() {
        setup(items, wanted)
        repeat 5  void lifo.push(stack, 1)
        fmt.line(stack.count)
        careful(items, 200)
        fmt.line(stack.count)
    }
}

; expected from: working through the program, with the rules of docs/storage.md
