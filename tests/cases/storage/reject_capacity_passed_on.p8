; A sub that only passes its parameters on asks what the library asks.
%import collections
main {
    ubyte[8] items
    ^^lifo.Stack<ubyte> stack = []
    sub setup(^^ubyte where, uword size) { lifo.init(stack, where, size) }
    sub start() {
        setup(items, 9)    ; error: storage
    }
}
