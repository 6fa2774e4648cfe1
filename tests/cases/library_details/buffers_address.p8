; targets: virtual c64 qemu68k
; A uword holds the address of each large buffer, and the two do not overlap when full.
%import textio
%import buffers
%zeropage basicsafe

main {
    sub start() {
        stack.init()
        ringbuffer.init()
        repeat 8190 {
            stack.push_b(11)
            ringbuffer.put(22)
        }
        txt.print_uw(count(stack.buffer_ptr, 11))
        txt.spc()
        txt.print_uw(count(ringbuffer.buffer_ptr, 22))
        txt.nl()
    }

    sub count(uword address, ubyte value) -> uword {
        uword found
        repeat 8192 {
            if @(address) == value found++
            address++
        }
        return found
    }
}

; expected from: working through the program
