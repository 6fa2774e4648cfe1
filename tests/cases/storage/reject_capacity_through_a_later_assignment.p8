; The pointer gets its only address after its declaration.
%import collections
main {
    ubyte[2] items
    ^^ubyte where
    ^^lifo.Stack<ubyte> stack = []
    sub start() {
        where = &items
        lifo.init(stack, where, 20)    ; error: storage
    }
}
