; The room is what follows the address.
%import collections
main {
    ubyte[8] items
    ^^lifo.Stack<ubyte> stack = []
    sub start() {
        lifo.init(stack, &items[5], 4)    ; error: room for 3
    }
}
