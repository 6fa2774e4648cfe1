%import collections
main {
    ubyte[2] items
    ^^lifo.Stack<ubyte> stack = [&items, 0, 3]    ; error: storage
    sub start() { void lifo.push(stack, 1) }
}
