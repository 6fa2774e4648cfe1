; expected from: blocks with different names are different blocks, whatever their labels would be.
%import textio
%zeropage basicsafe
main {
    pointer[] blocks = [memory("a b", 4, 0), memory("a_0020b", 4, 0), memory("a__u20_b", 4, 0), memory("a𐀠b", 4, 0)]

    sub start() {
        for ubyte i in 0 to 3
            @(blocks[i]) = i
        for i in 0 to 3
            txt.print_ub(@(blocks[i]))
        txt.print_bool(memory("a b") == blocks[0])
    }
}
