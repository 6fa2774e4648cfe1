; expected from: Prog8 5b890ac5, run on the C64
%zeropage basicsafe
%import textio
%import buffers

main {
    sub report() {
        txt.print_uw(ringbuffer.free())
        txt.spc()
        txt.print_bool(ringbuffer.isfull())
        txt.spc()
        txt.print_bool(stack.isfull())
        txt.nl()
    }

    sub add() {
        ringbuffer.put(1)
        stack.push_b(1)
    }

    sub start() {
        report()
        repeat 8190
            add()
        report()
        add()
        report()
    }
}
